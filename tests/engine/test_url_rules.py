import pytest

from salticid.core.actions import is_action
from salticid.engine.traps import is_endless
from salticid.page.actions import label_acts

ACTING = """
/logout /user/sign_out /logout.php?x=1 /ucp.php?mode=logout /index.php?action=logout;a1=b2
/posts/12/delete /posts/delete/12 /t/12/upvote /?add-to-cart=55 /cart/add/3 /f.php?do=markread
/vote.php?id=4 /t.php?do=addsubscribe&t=1 /x?_wpnonce=ab12 /unsubscribe/abc /p?action=do_delete
/abmelden /deconnexion /fr/d%C3%A9connexion/ /konto/Abmelden.aspx /de/abmelden.html /cerrar-sesion
/wyloguj /u/cikis-yap /%E9%80%80%E5%87%BA /dang-xuat /index.php?aktion=ausloggen /sair/55
/beitrag/7/loeschen /panier/supprimer/12 /ajouter-au-panier?p=3 /course/x.php?sesskey=Ab3
"""
HARMLESS = """
/wiki/Vote /wiki/Logout /docs/sql-delete.html /library/delete /watch?v=abc /report/2020
/vote/2024 /index.php?action=view /?q=delete /index.php?action=reports /like-a-rolling-stone
/index.php?mode=followers /blog/how-to-log-out /index.php?action=unread
/wiki/abmelden /docs/auth/logout.html /sortir /abmelden-eines-autos /voter /eliminar/2024 /?q=salir
"""


@pytest.mark.parametrize("path", ACTING.split())
def test_links_that_act(path):
    assert is_action(f"http://a.org{path}")


@pytest.mark.parametrize("path", HARMLESS.split())
def test_links_that_only_read(path):
    assert not is_action(f"http://a.org{path}")


def test_urls_made_by_a_loop():
    assert is_endless("http://a.org/" + "img/css/" * 4)
    assert is_endless("http://a.org/?" + "&x=1" * 30)
    assert is_endless("http://a.org/" + "x" * 5000)
    assert not is_endless("http://a.org/2020/01/01/01/01/docs/api/docs")


def test_buttons_that_act_are_told_from_those_that_load_more():
    acting = ["Delete all", "Tout supprimer", "Alles in den Warenkorb!", "전체삭제", "Выйти"]
    loading = ["Load 10 more", "Voir plus", "Daha fazla göster", "もっと見る", "More like this", ""]
    assert all(map(label_acts, acting))
    assert not any(map(label_acts, loading))
