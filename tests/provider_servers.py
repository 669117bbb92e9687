"""Simulations of the search providers' APIs, for `loopback.Web`. Each sets its own variables."""

import json
from urllib.parse import parse_qsl

from loopback import Reply

BRAVE_KEY = "BSA-secret-key"


def as_json(value, status=200, **headers):
    named = {name.replace("_", "-"): text for name, text in headers.items()}
    return Reply(json.dumps(value), status, named, "application/json")


def query_of(request):
    return dict(parse_qsl(request.path.partition("?")[2]))


def serve_searxng(web, monkeypatch, urls):
    def answer(request):
        query = query_of(request)
        if not request.path.startswith("/searx/search?"):
            return Reply("not found", 404)
        if query.get("format") != "json":
            return Reply("<html>results</html>")
        start = 10 * (int(query.get("pageno", 1)) - 1)
        hits = [{"url": url, "title": "Title", "content": "Text"} for url in urls[start:][:10]]
        return as_json({"results": hits, "unresponsive_engines": [["qwant", "timeout"]][:start]})

    web.fallback = answer
    monkeypatch.setenv("SALTICID_SEARXNG_URL", web.url("/searx/"))


def brave_error(status, code, **headers):
    return as_json({"type": "ErrorResponse", "error": {"code": code}}, status, **headers)


def serve_brave(web, monkeypatch, urls):
    def answer(request):
        query = query_of(request)
        count, offset = int(query.get("count", 20)), int(query.get("offset", 0))
        if request.headers.get("x-subscription-token") != BRAVE_KEY:
            return brave_error(422, "SUBSCRIPTION_TOKEN_INVALID")
        if count > 20 or offset > 9 or len(query["q"]) > 400 or len(query["q"].split()) > 50:
            return brave_error(422, "VALIDATION")
        rest = urls[count * offset :]
        body = {"type": "search", "query": {"more_results_available": len(rest) > count}}
        hits = [{"url": url, "title": "Tom &amp; Jerry", "description": "Text"} for url in rest]
        return as_json(body | ({"web": {"results": hits[:count]}} if hits else {}))

    web.fallback = answer
    monkeypatch.setenv("SALTICID_BRAVE_URL", web.url("/res/v1/web/search"))
    monkeypatch.setenv("SALTICID_BRAVE_KEY", BRAVE_KEY)


def serve_mediawiki(web, monkeypatch, articles):
    """`articles` maps titles, best first, to their external links."""
    ids = {title: 1000 - rank for rank, title in enumerate(articles)}

    def generated(titles, query, prefix):
        start, limit = int(query.get(f"{prefix}offset", 0)), int(query[f"{prefix}limit"])
        pages = [
            {
                "pageid": ids[title],
                "title": title,
                "index": rank,
                "fullurl": f"http://wiki.test/wiki/{title.replace(' ', '_')}",
                "extract": f"All about {title}.",
            }
            for rank, title in enumerate(titles, 1)
        ]
        return pages[start:][:limit], {f"{prefix}offset": start + limit}, titles[start + limit :]

    def external_links(query):
        wanted = [title for title in articles if str(ids[title]) in query["pageids"].split("|")]
        start = int(query.get("elcontinue", 0))
        links = [(title, url) for title in reversed(wanted) for url in articles[title]][start:]
        pages = {title: {"pageid": ids[title], "title": title} for title in wanted}
        for title, url in links[:500]:
            pages[title].setdefault("extlinks", []).append({"url": url})
        return list(pages.values()), {"elcontinue": str(start + 500)}, links[500:]

    def answer(request):
        query = query_of(request)
        if query.get("generator") == "search":
            words = query["gsrsearch"].lower().split()
            test = any if "or" in words else all
            titles = [t for t in articles if test(w.rstrip("s") in t.lower() for w in words)]
            pages, onward, rest = generated(titles, query, "gsr")
        elif query.get("generator") == "exturlusage":
            domain = query["geuquery"].removeprefix("*.")
            titles = [t for t in articles if any(domain in url for url in articles[t])]
            pages, onward, rest = generated(titles, query, "geu")
        else:
            pages, onward, rest = external_links(query)
        body = {"continue": onward | {"continue": "||"}} if rest else {"batchcomplete": True}
        pages.sort(key=lambda page: page["pageid"])
        return as_json(body | ({"query": {"pages": pages}} if pages else {}))

    web.fallback = answer
    monkeypatch.setenv("SALTICID_MEDIAWIKI_URL", web.url("/w/api.php"))


def serve_commoncrawl(web, monkeypatch, urls):
    def answer(request):
        if not request.path.startswith("/CC-MAIN-2026-30-index?"):
            return Reply("not found", 404)
        query = query_of(request)
        found = [url for url in urls if query["url"] in url]
        if not found:
            return as_json({"message": f"No Captures found for: {query['url']}"}, 404)
        batch = found[3 * int(query["page"]) :][:3]
        if not batch:
            return as_json({"message": f"Page {query['page']} invalid"}, 400)
        lines = "".join(json.dumps({"url": url}) + "\n" for url in batch)
        return Reply(lines, content_type="text/x-ndjson")

    web.routes["/collinfo.json"] = as_json([{"id": "CC-MAIN-2026-30"}, {"id": "CC-MAIN-2026-25"}])
    web.fallback = answer
    monkeypatch.setenv("SALTICID_COMMONCRAWL_URL", web.url("/"))
