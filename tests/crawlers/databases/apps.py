"""Search applications of several kinds, each a route for the loopback server."""

import itertools
import random
import re
from collections import defaultdict
from html import escape
from urllib.parse import parse_qsl, urlencode

from loopback import Reply

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
_MAKE_NAMES = (
    "Ford Toyota Opel Fiat Honda Skoda Volvo Mazda Audi Kia Renault Nissan Saab Seat Dacia"
)
_MAKES = _MAKE_NAMES.split()


def listings(count, seed=1):
    """Generated cars. Most words are made up, and as unevenly common as real ones."""
    chance = random.Random(seed)

    def vocabulary(size, skew):
        words = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(size)]
        weights = list(itertools.accumulate((rank + 1) ** -skew for rank in range(size)))
        return lambda k=1: " ".join(chance.choices(words, cum_weights=weights, k=k))

    model, town = vocabulary(150, 0.7), vocabulary(200, 0.5)
    region, remark = vocabulary(9, 0.5), vocabulary(3000, 1.0)
    return [
        {
            "id": number,
            "make": chance.choices(_MAKES, range(len(_MAKES) + 2, 2, -1))[0],
            "model": model().title(),
            "town": town().title(),
            "region": region().title(),
            "year": str(chance.randint(2005, 2024)),
            "notes": remark(10),
        }
        for number in range(1, count + 1)
    ]


def frame(title, body):
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("about", "help", "terms"))
    tips = "".join(f"<li>Tip {n}: short words find more than long ones do.</li>" for n in range(4))
    return (
        f"<!doctype html><title>{title}</title><div><ul>{menu}</ul></div>"
        f"<div><h1>{title}</h1>{body}</div><div><ul>{tips}</ul></div>"
    )


class App:
    """The form is at `/`, and its results at `/find`."""

    title = "Used cars for sale"
    method = "get"
    page_size = 20
    cap = None
    states_total = True

    def __init__(self, rows, **traits):
        self.rows = rows
        self.queries = []
        vars(self).update(traits)

    def __call__(self, request):
        path, _, query = request.path.partition("?")
        if path == "/":
            return frame(self.title, self.form())
        if path != "/find":
            return Reply("not found", 404)
        given = dict(parse_qsl(request.body.decode() or query))
        self.queries.append(given)
        return frame(self.title, self.form() + self.results(given))

    def form(self):
        button = "<button>Search</button>"
        return f'<form action="/find" method="{self.method}">{self.inputs()}{button}</form>'

    def results(self, given):
        found = self.matches(given)
        start = int(given.get("start", 0))
        shown = found[: self.cap][start : start + self.page_size]
        if not shown:
            return "<p>Sorry, no cars match your search.</p>"
        message = f"<p>{len(found):,} results</p>" if self.states_total else ""
        has_more = start + self.page_size < len(found[: self.cap])
        onward = self.onward(given | {"start": start + self.page_size}) if has_more else ""
        return message + self.show(shown, start, given) + onward

    def onward(self, given):
        if self.method == "get":
            return f'<p><a href="/find?{escape(urlencode(given))}">Next »</a></p>'
        hidden = "".join(f'<input type="hidden" name="{k}" value="{v}">' for k, v in given.items())
        return f'<form action="/find" method="post">{hidden}<button>Next</button></form>'


class Selects(App):
    """Selects alone, one of which only sorts. Its results are a grid of cards."""

    cap = 200
    filters = ("make", "year", "region")
    has_any = True

    def inputs(self):
        def select(name, values, has_any):
            options = "".join(f"<option>{value}</option>" for value in sorted(values))
            blank = '<option value="">Any</option>' if has_any else ""
            return f'<label>{name} <select name="{name}">{blank}{options}</select></label>'

        filters = [select(f, {row[f] for row in self.rows}, self.has_any) for f in self.filters]
        return select("sort", ["id", "model"], False) + "".join(filters)

    def matches(self, given):
        found = [r for r in self.rows if all(given.get(f) in (None, r[f]) for f in self.filters)]
        return sorted(found, key=lambda row: row[given.get("sort", "id")])

    def show(self, rows, start, given):
        cards = [
            f'<div class="card"><h3><a href="/car/{row["id"]}">'
            f"{row['make']} {row['model']}</a></h3>"
            f'<span class="year">{row["year"]}</span> · <span class="town">{row["town"]}</span>'
            f"<p>{row['notes']}</p></div>"
            for row in rows
        ]
        lines = ["".join(cards[at : at + 4]) for at in range(0, len(cards), 4)]
        return "".join(f'<div class="row">{line}</div>' for line in lines)


class TextBox(App):
    """One box that needs a word. Ranks, marks and links all change with the query."""

    cap = 100
    knows_or = False

    def __init__(self, rows, **traits):
        super().__init__(rows, **traits)
        self._index = defaultdict(set)
        for at, row in enumerate(rows):
            text = " ".join(row.get(name, "") for name in ("make", "model", "town", "notes"))
            for word in re.findall(r"\w+", text.lower()):
                self._index[word].add(at)

    def inputs(self):
        return '<label>Make, model or town of the car <input name="q"></label>'

    def matches(self, given):
        text = given.get("q", "")
        found = set()
        for words in text.split(" OR ") if self.knows_or else [text]:
            holders = [self._index[word] for word in words.lower().split()]
            found |= set.intersection(*holders) if holders else set()
        return [self.rows[at] for at in sorted(found)]

    def show(self, rows, start, given):
        def marked(text):
            return re.sub(rf"\b{re.escape(given['q'])}\b", r"<b>\g<0></b>", text, flags=re.I)

        def item(rank, row):
            link = f"/car/{row['id']}?{escape(urlencode({'q': given['q'], 'pos': rank}))}"
            name = marked(f"{row['make']} {row['model']}")
            town = f"<br>Town: {marked(row['town'])}" if "town" in row else ""
            return f'<li>{rank}. <a href="{link}">{name}</a>{town}<br>{marked(row["notes"])}</li>'

        return f"<ul>{''.join(item(*pair) for pair in enumerate(rows, start + 1))}</ul>"


def car_ids(records):
    return [int(re.search(r"/(?:car|cars)/(\d+)", record["url"])[1]) for record in records]
