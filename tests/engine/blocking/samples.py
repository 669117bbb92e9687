"""Walls, written after what vendors and sites send, and a site for members."""

from urllib.parse import quote

from loopback import Reply, html, prose, redirect

FORM = '<form method="post"><input name="user"><input type="password" name="pass"></form>'
MENU = "<nav>" + " ".join(f'<a href="/m{n}">Menu {n}</a>' for n in range(20)) + "</nav>"
LOGIN_PAGE = f"<title>Sign in - Club</title><h1>Sign in</h1>{FORM}"
ANUBIS = (
    "<title>Making sure you&#39;re not a bot!</title>"
    '<script id="anubis_challenge" type="application/json">{"rules":{"difficulty":4}}</script>'
    f"<h1>Making sure you&#39;re not a bot!</h1><details><p>{prose('why', 120)}</p></details>"
    '<a href="/honeypot">Anubis</a>'
)
CLOUDFLARE = (
    "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>"
    "<script>window._cf_chl_opt={cType:'managed'}</script>"
)
NOT_FOUND = "<title>Page not found | Club</title><h1>Oops</h1><a href='/from-the-404'>Search</a>"

LAPSES = {
    "redirect": lambda request: redirect(f"/login?next={quote(request.path, safe='')}"),
    "redirect to an unnamed page": lambda request: redirect("/gate"),
    "two redirects": lambda request: redirect(f"/gate-out?back={request.path}"),
    "redirect to another site": lambda request: redirect("http://id.test/oauth2/authorize?s=1"),
    "redirect home": lambda request: LOGIN_PAGE if request.path == "/" else redirect("/"),
    "401": lambda request: Reply("", 401),
    "403": lambda request: Reply("Forbidden", 403),
    "form": lambda request: LOGIN_PAGE,
}


def cookie_file(folder, value, host="127.0.0.1", expiry=0):
    path = folder / "cookies.txt"
    path.write_text(f"{host}\tFALSE\t/\tFALSE\t{expiry}\tsession\t{value}\n")
    return path


def members_only(site, lapse="redirect"):
    """`session` opens the site for `good_for` requests."""

    def answer(request):
        if request.path in ("/robots.txt", "/.well-known/tdmrep.json"):
            return Reply("", 404)
        if "sitemap" in request.path:
            return redirect("/gate")
        if request.path.startswith("/gate-out"):
            return redirect("/gate")
        if request.path.startswith(("/login", "/gate", "/oauth2")):
            return LOGIN_PAGE
        is_member = f"session={answer.session}" in request.headers.get("cookie", "")
        if is_member and next(answer.good_for, None) is not None:
            answer.served.append(request.path)
            return site(request)
        return LAPSES[lapse](request)

    def open_for(session, requests=10**9):
        answer.session, answer.good_for = session, iter(range(requests))

    answer.open_for, answer.served = open_for, []
    return answer


def club(request):
    """Forty documents that the home page lists, each with one more behind it."""
    if request.path == "/":
        return html("Club", links=[f"/doc/{n}" for n in range(40)])
    return html(request.path, links=[] if "more" in request.path else [f"{request.path}-more"])


CLUB = {"/", *(f"/doc/{n}{more}" for n in range(40) for more in ("", "-more"))}
