"""Simulated forums in many layouts, so that training sees more than a few engines' habits.

Each site draws its own markup, class names, language, date format and URL style.
"""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta

from forum_corpus import Example
from selectolax.lexbor import LexborHTMLParser

LABELS = "Topics|Posts|Replies|Views|Last post|Joined|Quote|Next|by|Forum|Members|Search|No topics"
LANGUAGES = [
    LABELS,
    LABELS,
    "Discussions|Messages|Comments|Views|Most recent|Registered|Reply|Next page|by|Community|Users|"
    "Search results|No discussions were found",
    "Themen|Beiträge|Antworten|Zugriffe|Letzter Beitrag|Registriert|Zitieren|Weiter|von|Forum|"
    "Mitglieder|Suche|Keine Themen",
    "Aiheet|Viestit|Vastaukset|Luettu|Uusin viesti|Liittynyt|Lainaa|Seuraava|-|Palsta|Jäsenet|Haku|"
    "Ei aiheita",
]
DATE_FORMATS = [
    "%d.%m.%Y, %H:%M",
    "%Y-%m-%d %H:%M",
    "%b %d, %Y",
    "%m/%d/%Y %I:%M %p",
    '<time datetime="%Y-%m-%dT%H:%M:%SZ">%B %Y</time>',
    "%d days ago",
]
URL_STYLES = [
    ("/viewforum.php?id={}", "/viewtopic.php?id={}", "/profile.php?id={}", "&p={}"),
    ("/c/some-name/{}", "/t/some-long-title/{}", "/u/name{}", "?page={}"),
    ("/forums/name.{}/", "/threads/some-long-title.{}/", "/members/name.{}/", "page-{}"),
    ("/list/{}", "/node/{}", "/n/{}", "?page={}"),
    ("/index.php?cat={}", "/index.php?id={}", "/index.php?who={}", "&start={}0"),
]
NAMES = {
    "post": ["post", "message", "comment", "item", "entry", "card"],
    "body": ["post-body", "content", "text", "message-content", "post", "prose", "body"],
    "author": ["author", "username", "creator", "name", "who"],
    "date": ["date", "time", "meta", "small"],
    "title": ["title", "subject", "name", "link"],
    "thread": ["topic", "thread", "discussion", "row", "item"],
    "board": ["forum", "board", "category", "row", "item"],
    "pager": ["pagination", "pager", "pages", "links"],
    "crumbs": ["breadcrumb", "breadcrumbs", "path"],
    "signature": ["signature", "sig", "foot"],
    "last": ["last-post", "latest", "col"],
    "side": ["sidebar", "right", "aside"],
}
POST_LAYOUTS = [
    "<div{post}><div>{who}{about}</div><div><div>{when} {number}</div><div{body}>{text}</div>"
    "{signature}{buttons}</div></div>",
    "<article{post}><header>{who} {when}</header>"
    "<section{body}>{text}</section>{buttons}</article>",
    "<li{post}><div><h4>{who}</h4>{when}</div><div><div{body}>{text}</div>{signature}</div></li>",
    "<table{post}><tr><td>{when}</td><td>{number}</td></tr><tr><td>{who}{about}</td><td>"
    "<div{body}>{text}</div>{signature}</td></tr><tr><td></td><td>{buttons}</td></tr></table>",
    "<tr><td>{who}</td><td>{when} {number}</td></tr><tr><td>{about}</td><td{body}>{text}</td></tr>"
    "<tr><td colspan=2>{buttons}</td></tr>",
    "<tr><td>{who} {when}</td></tr><tr><td{body}>{text}</td></tr>",
    "<tr{post}><td>{who}{about}<br>{when}</td><td{body}>{text}</td></tr>",
    "<h3>{who} {when}</h3><div{body}>{text}</div><hr>",
    "<div{post}>{who} {when}<br>{text}</div>",
    "<div{post}><div>{number}</div><div><div{body}>{text}</div>"
    "<div>{buttons}<div>{when} {who}</div>"
    "</div></div><ul>{remarks}</ul></div>",
    "<div{post}><div{body}>{text}</div><div>{by} {who} {when} {buttons}</div></div>",
    "<div{post}><h3>{who}</h3><div{body}>{text}</div></div><hr>",
    "<div{post}><h2>{subject}</h2><p>{by} {who}, {when}</p><div{body}>{text}</div>{buttons}</div>",
]
ROW_LAYOUTS = [
    "<tr{row}><td>{link}<br>{note}</td><td>{one}</td><td>{two}</td><td{last}>{latest}</td></tr>",
    "<tr{row}><td>{link}<div>{note}</div></td><td>{one}</td><td>{when}</td></tr>",
    "<li{row}><div><h3>{link}</h3><p>{note}</p></div><dl><dt>{first}</dt><dd>{one}</dd></dl>"
    "<dl><dt>{second}</dt><dd>{two}</dd></dl><div{last}>{latest}</div></li>",
    "<div{row}><h4>{link}</h4><div>{one} {first} · {who} {when}</div><div>{excerpt}</div></div>",
    "<div{row}><div>{link}</div><div>{note} <span>{one} {first}</span> {when}</div></div>",
    "<tr{row}><td><h3>{link}</h3><div>{note}</div></td><td><span>{one}</span></td></tr>",
    "<li>{link}</li>",
]


class Site:
    def __init__(self, seed: int, surroundings: list[str]) -> None:
        self.random = chance = random.Random(seed)
        self.domain = f"simulated{seed}.example"
        self.folder = chance.choice(["", "", "/forum", "/community"])
        self.words = dict(zip(LABELS.split("|"), chance.choice(LANGUAGES).split("|"), strict=True))
        naming = chance.choice(["plain", "plain", "plain", "opaque", "none"])
        self.classes = {
            part: {
                "plain": f' class="{chance.choice(names)}"',
                "opaque": f' class="x{self.word()}"',
                "none": "",
            }[naming]
            for part, names in NAMES.items()
        }
        self.date_format = chance.choice(DATE_FORMATS)
        self.board_url, self.thread_url, self.user_url, self.page_url = chance.choice(URL_STYLES)
        self.post_layout = chance.choice(POST_LAYOUTS)
        self.row_layout = chance.choice(ROW_LAYOUTS)
        self.user_layout = chance.choice(
            ['<a{0} href="{1}">{2}</a>'] * 3 + ["<b{0}>{2}</b>", "{2}"]
        )
        self.paragraph = chance.choice(["<p>{}</p>", "{}<br><br>"])
        self.has = {
            part: chance.random() < 0.6
            for part in ("crumbs", "side", "about", "number", "signature", "buttons", "menu")
        }
        self.surroundings = chance.choice(surroundings) if seed % 3 else ""
        self.users = [(self.word(), self.sentence()) for _ in range(12)]
        self.name = f"{self.sentence(2)[:-1]} {chance.choice([self.words['Forum'], ''])}"

    def word(self) -> str:
        count = self.random.randint(1, 4)
        return "".join(
            self.random.choice("bdklnprst") + self.random.choice("aeiou") for _ in range(count)
        )

    def sentence(self, length: int = 0) -> str:
        words = (self.word() for _ in range(length or self.random.randint(4, 14)))
        return " ".join(words).capitalize() + "."

    def prose(self) -> list[str]:
        counts = [self.random.randint(1, 4) for _ in range(self.random.choice([1, 1, 2, 3, 6]))]
        return [" ".join(self.sentence() for _ in range(count)) for count in counts]

    def url(self, style: str) -> str:
        return self.folder + style.format(self.random.randint(1, 999))

    def user(self, number: int | None = None) -> str:
        number = self.random.randrange(len(self.users)) if number is None else number
        url = self.folder + self.user_url.format(number)
        return self.user_layout.format(self.classes["author"], url, self.users[number][0])

    def date(self, step: int) -> str:
        moment = datetime(2020, 6, 1) + timedelta(hours=30 * step + self.random.uniform(0, 29))
        return f"<span{self.classes['date']}>{moment.strftime(self.date_format)}</span>"

    def optional(self, part: str, markup: str) -> str:
        return markup if self.has[part] else ""

    def post(self, step: int, paragraphs: list[str], subject: str) -> str:
        user = self.random.randrange(len(self.users))
        words = self.words
        about = f"<div>{words['Posts']}: {user * 37}<br>{words['Joined']}: {self.date(-500)}</div>"
        signature = f"<div{self.classes['signature']}>{self.users[user][1]}</div>"
        return self.post_layout.format(
            post=self.classes["post"],
            body=self.classes["body"],
            who=self.user(user),
            when=self.date(step),
            by=words["by"],
            subject=subject,
            remarks="".join(self.remark(step) for _ in range(self.random.choice([0, 0, 2, 5]))),
            text="".join(map(self.paragraph.format, paragraphs)),
            about=self.optional("about", about),
            number=self.optional("number", f'<a href="#p{step}">#{step + 1}</a>'),
            signature=self.optional("signature", signature) if user % 2 else "",
            buttons=self.optional("buttons", f'<a href="/reply?to={step}">{words["Quote"]}</a>'),
        )

    def remark(self, step: int) -> str:
        """A comment under an answer, which is no post."""
        words = f'<span class="remark">{self.sentence(18)}</span>'
        return f"<li><div>{words} – {self.user()} {self.date(step)}</div></li>"

    def rows(self, kind: str, count: int) -> str:
        words, chance = self.words, self.random
        is_board = kind == "board"
        first, second = (
            words[w] for w in (("Topics", "Posts") if is_board else ("Replies", "Views"))
        )
        rows = []
        for step in range(count):
            when = self.date(chance.randint(-50, 0) if is_board else -step)
            url = self.url(self.board_url if is_board else self.thread_url)
            title = self.sentence(chance.randint(1, 3) if is_board else chance.randint(3, 9))[:-1]
            newest = f'<a href="{self.url(self.thread_url)}">{self.sentence(4)}</a>' * is_board
            rows.append(
                self.row_layout.format(
                    row=self.classes[kind],
                    link=f'<a{self.classes["title"]} href="{url}">{title}</a>',
                    note=self.sentence() if is_board else f"{words['by']} {self.user()}",
                    excerpt=self.sentence(20),
                    who=self.user(),
                    one=chance.randint(0, 60),
                    two=chance.randint(0, 900),
                    first=first,
                    second=second,
                    when=when,
                    last=self.classes["last"],
                    latest=f"{newest} {when} {words['by']} {self.user()}",
                )
            )
        head = f"<tr><th></th><th>{first}</th><th>{second}</th><th>{words['Last post']}</th></tr>"
        return wrap("".join(rows), head)

    def pager(self, url: str) -> tuple[str, list[str]]:
        pages = self.random.choice([1, 1, 2, 3, 6])
        urls = [url + self.page_url.format(page) for page in range(2, pages + 1)]
        if not urls:
            return "", []
        following = f'<a href="{urls[0]}">{self.words["Next"]} »</a>'
        if self.random.random() < 0.3:
            return following, urls[:1]
        numbers = " ".join(f'<a href="{each}">{page}</a>' for page, each in enumerate(urls, 2))
        return f"<div{self.classes['pager']}><b>1</b> {numbers} {following}</div>", urls

    def page(self, kind: str, url: str, title: str, main: str, depth: int) -> Example:
        steps = [f'<a href="{self.folder}/">{self.name}</a>']
        steps += [f'<a href="{self.url(self.board_url)}">{self.word()}</a>'] * (depth > 1)
        crumbs = f"<div{self.classes['crumbs']}>{' » '.join([*steps, title])}</div>" * (depth > 0)
        labels = (self.words[each] for each in ("Forum", "Members", "Search"))
        menu = "".join(f'<li><a href="/{self.word()}">{label}</a></li>' for label in labels)
        recent = "".join(
            f"<li><a "
            f'href="{self.url(self.thread_url)}">{self.sentence(4)}</a> {self.date(-at)}</li>'
            for at in range(4)
        )
        side = f"<div{self.classes['side']}><p>{self.sentence(20)}</p><ul>{recent}</ul></div>"
        pager, pages = self.pager(url) if kind in ("index", "thread") else ("", [])
        html = (
            f"<title>{title} - {self.name}</title>{self.optional('menu', f'<ul>{menu}</ul>')}<div>"
            f"{self.optional('crumbs', crumbs)}<h1>{title}</h1>{main}{pager}</div>"
            f"{self.optional('side', side) * (len(self.name) % 2)}<p>{self.sentence()}</p>"
        )
        html = html.replace("</title>", f"</title>{self.surroundings}")
        origin = f"http://{self.domain}"
        example = Example("simulated", self.domain, origin + url, html, kind)
        if not self.surroundings:
            example.pages = [origin + each for each in pages]
        return example

    def pages(self) -> Iterator[Example]:
        chance, words = self.random, self.words
        for count in (1, chance.randint(2, 3), chance.randint(4, 15)):
            title, posts = self.sentence()[:-1], [self.prose() for _ in range(count)]
            main = wrap("".join(self.post(at, post, title) for at, post in enumerate(posts)))
            page = self.page("thread", self.url(self.thread_url), title, main, 2)
            page.posts = [" ".join(post) for post in posts]
            yield page
        groups = (self.rows("board", chance.randint(2, 6)) for _ in range(chance.randint(1, 3)))
        yield self.page("entry", f"{self.folder}/", self.name, "".join(groups), 0)
        for boards, threads in (
            (0, 20),
            (0, 0),
            (chance.randint(0, 3), chance.choice([0, 1, 3, 12])),
        ):
            main = self.rows("board", boards) if boards else ""
            main += self.rows("thread", threads) if threads else f"<p>{words['No topics']}</p>"
            yield self.page("index", self.url(self.board_url), self.sentence(2), main, 1)
        yield from self.other_pages()

    def other_pages(self) -> Iterator[Example]:
        words = self.words
        members = "".join(
            f"<tr><td>{self.user(at)}</td><td>{at * 7}</td><td>{self.date(at)}</td></tr>"
            for at in range(len(self.users))
        )
        head = f"<tr><th></th><th>{words['Posts']}</th><th>{words['Joined']}</th></tr>"
        yield self.page("other", f"{self.folder}/members", words["Members"], wrap(members, head), 1)
        facts = (
            f"<dl><dt>{words['Joined']}</dt><dd>{self.date(0)}</dd></dl><p>{self.sentence()}</p>"
        )
        yield self.page("other", self.url(self.user_url), self.word(), facts, 1)
        hits = "".join(
            f'<div><h3><a href="{self.url(self.thread_url)}">{self.sentence(5)}</a></h3>'
            f"{self.user()} {self.date(-at)}<div>{self.sentence(25)}</div></div>"
            for at in range(8)
        )
        yield self.page("other", f"{self.folder}/search?q=a", words["Search"], hits, 1)
        login = f"<form><p>{self.sentence()}</p><input name=user><input type=password></form>"
        notice = "".join(map(self.paragraph.format, self.prose()))
        for main in (login, f"<div>{notice}</div>"):
            url = self.url(f"/{self.word()}{self.random.choice(['', '.php?id={}'])}")
            yield self.page("other", url, self.sentence(2), main, 1)


def wrap(records: str, head: str = "") -> str:
    if records.startswith("<tr"):
        return f"<table>{head}{records}</table>"
    return f"<ul>{records}</ul>" if records.startswith("<li") else f"<div>{records}</div>"


def surroundings_of(html: str) -> str:
    """A real page's menus and sidebars. Forums are often one folder of such a site."""
    parts = (
        node.html or "" for node in LexborHTMLParser(html).css("body nav, body aside, body footer")
    )
    return "".join([part for part in parts if len(part) < 12_000][:3])


def simulated_pages(sites: int, real: list[Example]) -> Iterator[Example]:
    surroundings = [surroundings_of(each.html) for each in real if each.source == "web"]
    for seed in range(sites):
        yield from Site(seed, surroundings).pages()
