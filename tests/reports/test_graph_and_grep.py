from xml.etree import ElementTree

import networkx
import pytest
from loopback import Reply, html, redirect

import salticid
from salticid.demo import almanac


def test_ranks_are_a_fixed_point_of_the_graph_that_networkx_reads(web, collection, tmp_path):
    web.fallback = lambda request: almanac.page(request.path) or Reply(status=404)
    web.routes["/owl"] = html("A dead end")
    collection.crawl(web.url(), delay=0)
    report = collection.graph(graphml=tmp_path / "site.graphml")
    graph = networkx.read_graphml(tmp_path / "site.graphml")
    assert graph.number_of_edges() == report["links"]["inside"]
    ranks = networkx.pagerank(graph, tol=1e-12, max_iter=500)
    hubs, authorities = networkx.hits(graph)
    depths = networkx.shortest_path_length(graph, "n0")
    for node, page in zip(graph, report["pages"], strict=True):
        ours = page["pagerank"], page["hub"], page["authority"], page["depth"]
        assert ours == pytest.approx((ranks[node], hubs[node], authorities[node], depths[node]))
    assert len(report["subjects"]) > 2


def test_where_links_go(web, collection, tmp_path):
    outside = ["http://x.other.test/1", "http://other.test/2"]
    web.routes = {
        "/": html("<Home> & \x01", links=["/docs/a", "/blog/moved", *outside]),
        "/docs/a": html("A", links=["/docs/b", "/docs/a"]),
        "/docs/b": html("B", links=["/blog/c"]),
        "/blog/moved": redirect("/blog/c"),
        "/blog/c": html("C"),
    }
    collection.crawl(web.url(), delay=0)
    report = collection.graph(svg=tmp_path / "map.svg", graphml=tmp_path / "site.graphml")
    flows = {section["name"]: section["links_to"] for section in report["sections"]}
    assert flows == {
        "/": {"/docs/": 1, "/blog/": 1},
        "/docs/": {"/docs/": 1, "/blog/": 1},
        "/blog/": {},
    }
    assert report["outside"] == [{"domain": "other.test", "links": 2}]
    assert len(ElementTree.parse(tmp_path / "map.svg").findall(".//{*}circle")) == 3
    assert networkx.read_graphml(tmp_path / "site.graphml").nodes["n0"]["title"] == "<Home> &"


@pytest.mark.parametrize("command", ["graph", "audit", "grep x", "watch x", "export qa", "changes"])
def test_a_collection_with_no_pages(cli, web, command):
    cli("crawl", web.url(), "--delay", 0)
    assert cli(*command.split()).returncode == 0


def test_grep_gives_context_and_counts(web, collection, cli):
    web.routes["/"] = html("Home", "Café tern, Tern and tern.</p><p>One more tern.", ["/b"])
    web.routes["/b"] = html("B", "a" * 5000 + "!")
    collection.crawl(web.url(), delay=0)
    (page,) = collection.grep(r"\btern", context=5, matches=1)
    assert page["count"] == 3
    assert page["matches"] == [{"line": 1, "before": "Café ", "match": "tern", "after": ", Ter"}]
    assert next(collection.grep("TERN", ignore_case=True))["count"] == 4
    assert list(collection.grep(r"^(a+)+$")) == []
    assert "2: One more tern." in cli("grep", "tern").stdout
    with pytest.raises(salticid.UsageError, match="not valid"):
        list(collection.grep("(tern"))


def test_grep_takes_the_spellings_of_re2_and_cannot_hang(web, collection, caplog):
    web.routes["/"] = html("Home", "Café (2+2) " + "a" * 5000 + "!")
    collection.crawl(web.url(), delay=0)
    for pattern in (r"Caf\x{E9}", r"\Q(2+2)\E", r"^\pL{4} ", r"[[:punct:]]\z", r"\bCaf\w\b"):
        assert next(collection.grep(pattern))["count"] == 1, pattern
    assert list(collection.grep("(a|aa)+$")) == []
    assert "took too long on" in caplog.text
    with pytest.raises(salticid.UsageError, match="too large"):
        list(collection.grep("((a{999}){999}){999}"))
