"""The reply graph and pseudonyms, on a small forum whose members name each other in many ways."""

import json
import shutil
from urllib.parse import quote

import networkx
import pytest
from loopback import Reply, Web, prose

import salticid

MEMBERS = {1: "Ann O'Neil", 2: "bo_bell", 3: "Иван", 4: "the", 5: "小明"}
SPELLINGS = ("neil", "bell", "иван", "%d0%98", "小明", "lurker", "stranger", "member.php", "@post")
OPENING = f"Swifts returned to the church on Monday. {prose(1, 25)}"
SECOND = f"They nest under the eaves of the school as well. {prose(2, 25)}"


def quoted(name, text):
    return f"<blockquote><cite>{name} wrote:</cite>{text}</blockquote>"


THREADS = {
    1: [
        (1, OPENING),
        (2, f"{quoted(MEMBERS[1], OPENING)}{SECOND}"),
        (3, f"{quoted('bo_bell', SECOND)}Yes.{quoted(MEMBERS[1], OPENING)}@bo_bell {prose(3)}"),
        (5, f"Иван, I saw them too. {prose(4)}"),
        (4, f"Thanks ann o'neil and BO BELL. 谢谢小明的照片 {prose(5)}"),
    ],
    2: [
        (2, f'Ask <a href="/member.php?u=9&amp;x=1">Lurker</a> or @stranger. {prose(6)}'),
        (3, f'The album is <a href="/albums/{quote("Иван")}">here</a>, iv@post.example {prose(7)}'),
        (2, f"Lurker sold the telescope to @小明. {prose(8)}"),
    ],
    **{number: [(1, f"See the {prose(number)}"), (2, prose(-number))] for number in (3, 4, 5)},
}


def serve(request):
    if request.path == "/":
        rows = "".join(
            f'<tr><td><a href="/thread/{number}">Swifts in town, week {number}</a>'
            f"<td>{len(posts) - 1} replies<td>2024-05-0{number} 10:00"
            for number, posts in THREADS.items()
        )
        return f"<title>Birds</title><h1>Birds</h1><table class=threads>{rows}</table>"
    if not request.path.startswith("/thread/"):
        return Reply(status=404)
    number = int(request.path[8:])
    posts = "".join(
        f'<div class="post" id="p{number}{place}"><div class="author">'
        f'<a href="/member.php?u={member}">{MEMBERS[member]}</a></div>'
        f'<time datetime="2024-05-01T10:0{place}">1 May 2024</time>'
        f'<div class="message">{body}</div></div>'
        for place, (member, body) in enumerate(THREADS[number])
    )
    title = f"Swifts in town, week {number}"
    return f'<title>{title}</title><nav><a href="/">Birds</a></nav><h1>{title}</h1>{posts}'


@pytest.fixture(scope="module")
def forum(tmp_path_factory):
    collection = salticid.Collection(tmp_path_factory.mktemp("study") / "forum")
    with Web() as web:
        web.fallback = serve
        collection.forum(web.url(), delay=0)
    return collection


def test_each_edge_has_its_evidence(forum):
    places = {post["id"]: post["position"] for post in forum.records("posts")}
    edges = [
        (places[edge["post"]], places.get(edge["reply_to"]), edge["to_author"], edge["evidence"])
        for edge in forum.records("replies")
    ]
    assert edges == [
        (2, 1, "Ann O'Neil", "quote"),
        (3, 2, "bo_bell", "quote+mention"),
        (3, 1, "Ann O'Neil", "quote"),
        (4, 3, "Иван", "mention"),
        (3, None, "小明", "mention"),
    ]


def test_the_graph_opens_in_networkx(forum, tmp_path):
    assert forum.export("replies", tmp_path / "replies.graphml") == 5
    graph = networkx.read_graphml(tmp_path / "replies.graphml")
    names = dict(graph.nodes(data="label"))
    edges = {(names[one], names[other], kind) for one, other, kind in graph.edges(data="evidence")}
    assert ("Иван", "bo_bell", "quote+mention") in edges and len(edges) == 5
    with pytest.raises(salticid.UsageError, match="only `replies`"):
        forum.export("posts", tmp_path / "posts.graphml")


@pytest.mark.parametrize("what", ["posts", "replies", "pages", "links"])
@pytest.mark.parametrize("ending", ["jsonl", "csv", "txt", "md"])
def test_no_spelling_of_a_name_is_left(forum, tmp_path, what, ending):
    def spellings(**options):
        forum.export(what, tmp_path / f"out.{ending}", **options)
        text = (tmp_path / f"out.{ending}").read_text().lower()
        return [spelling for spelling in SPELLINGS if spelling in text]

    assert spellings()
    assert spellings(pseudonymize=True) == []


def test_a_member_has_one_pseudonym_and_ordinary_words_stay(forum):
    posts = list(forum.records("posts", pseudonymize=True))
    ann, bo = posts[0]["author"], posts[1]["author"]
    assert len({post["author"] for post in posts}) == len(MEMBERS)
    assert posts[0]["text"] == OPENING
    assert posts[1]["quotes"][0]["author"] == ann
    assert posts[4]["text"].startswith(f"Thanks {ann} and {bo}. 谢谢{posts[3]['author']}的照片")
    assert posts[0]["author_id"] not in ("1", None)
    assert next(forum.records("replies", pseudonymize=True))["to_author"] == ann


def test_the_key_belongs_to_the_collection(forum, tmp_path):
    def exported(collection):
        return json.dumps(list(collection.records("posts", pseudonymize=True)))

    first = exported(forum)
    copy = salticid.Collection(shutil.copytree(forum.path, tmp_path / "copy"))
    assert exported(copy) == first
    (copy.path / "pseudonyms.key").unlink()
    assert exported(copy) != first


def test_without_posts_no_names_are_known(web, crawl, collection):
    web.routes["/"] = prose(1)
    crawl()
    with pytest.raises(salticid.UsageError, match="knows no names"):
        list(collection.records(pseudonymize=True))
