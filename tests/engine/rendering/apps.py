"""Sites whose content is made by scripts."""

import json

from loopback import Reply, prose

ROUTER = """
fetch("/api" + location.pathname + location.search).then(answer => answer.json()).then(page => {
    document.title = page.title;
    document.querySelector("#app").innerHTML = page.html;
});
"""


def shell(code="", sources=(), body=""):
    scripts = "".join(f'<script src="{source}"></script>' for source in sources)
    return (
        "<!doctype html><title>App</title><noscript>Please enable JavaScript.</noscript>"
        f'<div id="app"></div>{body}{scripts}<script>{code}</script>'
    )


def shows(text):
    """Code that adds a paragraph."""
    return f"app.insertAdjacentHTML('beforeend', {json.dumps(f'<p>{text}</p>')});"


def script(code, **headers):
    return Reply(code, content_type="text/javascript", headers=headers)


def data(value, status=200, **headers):
    return Reply(json.dumps(value), status, headers, "application/json")


def serve_app(web, count=2):
    """A list at `/` of so many items. Every page is the same shell."""
    paths = [f"/item/{number}" for number in range(count)]
    links = "".join(f'<li><a href="{path}">Item {path}</a>' for path in paths)
    web.routes["/app.js"] = script(ROUTER)
    web.routes["/api/"] = data({"title": "Items", "html": f"<ul>{links}</ul>"})
    for path in paths:
        web.routes[f"/api{path}"] = data({"title": path, "html": f"<p>{prose(path)}</p>"})
    for path in ["/", *paths]:
        web.routes[path] = Reply(shell(sources=["/app.js"]), headers={"ETag": '"shell"'})
    return paths
