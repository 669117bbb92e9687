"""The rows that a user's crawler yields are documents of the kind `record`."""

from search.corpus import Catalogue, marked, serve_catalogue


def test_a_row_is_a_hit_that_names_its_crawler(web, collection):
    serve_catalogue(web, ["tern", "gannet"])
    collection.run(Catalogue("shop", web.url()), delay=0)
    (hit,) = collection.search("gannet kind:record")
    assert (hit.url, hit.title, hit.parent) == (web.url(), "Item gannet", "shop")
    assert (hit.snippet, marked(hit)) == ("A carved gannet", ["gannet"])


def test_one_crawlers_rows_do_not_crowd_out_anothers(web, collection):
    serve_catalogue(web, ["tern", "gannet", "skua"])
    collection.run(Catalogue("shop", web.url()), delay=0)
    collection.run(Catalogue("market", web.url()), delay=0)
    hits = collection.search("carved kind:record")
    assert len(hits) == 6
    assert {hit.parent for hit in hits[:2]} == {"shop", "market"}
    assert hits[0].score == hits[1].score > hits[2].score


def test_a_row_that_a_refresh_drops_is_not_found(web, collection):
    serve_catalogue(web, ["tern", "gannet"])
    collection.run(Catalogue("shop", web.url()), delay=0)
    assert collection.results("carved kind:record").total == 2
    serve_catalogue(web, ["tern"])
    collection.run(Catalogue("shop", web.url()), delay=0, refresh=True)
    found = collection.results("carved kind:record")
    assert ([hit.title for hit in found.hits], found.total) == (["Item tern"], 1)
