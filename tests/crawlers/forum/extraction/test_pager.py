import pytest

BOARD = "https://example.org/forum/board/2"


def numbered(style, pages):
    return " ".join(f'<a href="{style.format(page)}">{page}</a>' for page in pages)


@pytest.mark.parametrize(
    ("own", "style"),
    [
        ("/threads/name.12/page-3", "/threads/name.12/page-{}"),
        ("/showthread.php?12-Title/page3", "/showthread.php?12-Title/page{}"),
        ("/topic/12-name/page/3/", "/topic/12-name/page/{}/"),
        ("/read.php?2,12,seite=3", "/read.php?2,12,seite={}"),
    ],
)
def test_numbered_pagers(view, own, style):
    pager = f"<div>{numbered(style, [1, 2])} <b>3</b> {numbered(style, [4, 5, 9])}</div>"
    page = view(pager, f"https://example.org{own}")
    assert page.pagination == [f"https://example.org{style.format(n)}" for n in (1, 2, 4, 5, 9)]
    assert (page.pager.current, page.pager.last) == (3, 9)
    assert page.pager.next_url == f"https://example.org{style.format(4)}"


def test_the_last_pages_number_follows_from_the_offsets(view):
    links = '<a href="?start=20">2</a> <a href="?start=40">3</a> <a href="?start=220">Last »</a>'
    assert view(f'<div class="pages"><b>1</b> {links}</div>', BOARD).pager.last == 12


@pytest.mark.parametrize("label", ["Next page »", "Weiter", "Suivant", "Следующая", "下一页"])
def test_a_lone_next_link(view, label):
    pager = view(f'<p>Words.</p><a href="?page=2">{label}</a>', BOARD).pager
    assert (pager.next_url, pager.current) == (f"{BOARD}?page=2", 1)


def test_the_head_may_name_the_next_page_but_not_the_next_article(view):
    assert view("", BOARD, head='<link rel="next" href="2/page/2/">').pagination == [
        f"{BOARD}/page/2/"
    ]
    assert view("", BOARD, head='<link rel="next" href="/blog/another-story">').pagination == []


def test_the_pagers_of_listed_threads_are_not_the_boards(view):
    rows = "".join(
        f'<tr><td><a href="/forum/thread/{n}">A long talk, part {n}</a> <span class="pages">'
        f"{numbered(f'/forum/thread/{n}?page={{}}', [1, 2, 3])}</span></td><td>50</td></tr>"
        for n in range(70, 74)
    )
    page = view(f"<table>{rows}</table><div><b>1</b> {numbered('?page={}', [2, 3])}</div>", BOARD)
    assert page.pagination == [f"{BOARD}?page=2", f"{BOARD}?page=3"]


def test_a_calendar_is_no_pager(view):
    weeks = (
        "".join(f"<td>{numbered('/day/{}', [7 * week + day])}</td>" for day in range(1, 8))
        for week in range(4)
    )
    assert view(f"<table><tr>{'</tr><tr>'.join(weeks)}</tr></table>", BOARD).pagination == []
