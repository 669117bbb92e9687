from xml.etree import ElementTree

from loopback import html, prose


def publish(web, number, day, sentence):
    head = f'<meta property="article:published_time" content="{day}">'
    text = f"{sentence} It was in the news, and so it is said in the town. {prose(number, 8)}"
    web.routes[f"/{number}"] = html(f"News <{number}>", text, head=head)
    web.routes["/"] = html("Home", "Nothing.", [path for path in web.routes if path != "/"])


def test_watch_tells_volume_tone_rising_terms_and_news(web, collection, cli, tmp_path):
    for number in range(12):
        publish(web, number, f"2024-0{1 + number // 4}-10", "The harbour ferry is wonderful.")
    for number in range(12, 16):
        publish(web, number, "2024-12-10", "A terrible strike halts the harbour ferries.")
    publish(web, 16, "2024-12-11", "The harbour is quiet.")
    collection.crawl(web.url(), delay=0)
    report = collection.watch("harbour ferry")
    assert (report["mentions"], len(report["new"]), report["balance"]) == (16, 16, 0.5)
    assert [row["mentions"] for row in report["timeline"]] == [4, 4, 4, *[0] * 8, 4]
    assert "strike" in {row["term"] for row in report["rising"]}
    assert cli("watch", "harbour", "ferry", "--new").stdout == ""

    publish(web, 17, "2024-12-12", "The harbour ferry is back.")
    collection.crawl(delay=0, refresh=True)
    assert len(collection.watch("harbour ferry", peek=True)["new"]) == 1
    (new,) = collection.watch("harbour ferry", feed=tmp_path / "feed.xml")["new"]
    assert new["url"] == web.url("/17")
    entries = ElementTree.parse(tmp_path / "feed.xml").findall("{*}entry")
    assert (len(entries), entries[0].findtext("{*}title")) == (17, "News <17>")
    assert "Mentions by month" in cli("watch", "harbour ferry").stdout
