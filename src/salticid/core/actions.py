"""The words of links that act, in many languages, and telling such a link by its address."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

_NOT_LETTERS = re.compile(r"[\W_]+")
_UNACCENTED = str.maketrans("ıłøđ", "ilod")


def plain(words: str) -> str:
    """Letters and digits alone, without accents, so that a text and its slug are the same."""
    words = words.casefold()
    if not words.isascii():
        words = unicodedata.normalize("NFKD", words).translate(_UNACCENTED)
    return _NOT_LETTERS.sub("", words)


def _phrases(listed: str) -> frozenset[str]:
    return frozenset(map(plain, listed.split(",")))


LOGGING_OUT = _phrases(
    """log out, log off, sign out, sign off, log me out, abmelden, abmeldung, ausloggen,
    déconnexion, se déconnecter, déconnecter, me déconnecter, déconnectez-vous, fermer la session,
    cerrar sesión, cerrar la sesión, desconectar, desconectarse, finalizar sesión, salir,
    sair, terminar sessão, encerrar sessão, deslogar, esci, disconnetti, disconnettiti,
    uitloggen, afmelden, logga ut, logg ut, logg av, log ud, log af, útskrá, skrá út,
    kirjaudu ulos, uloskirjautuminen, logi välja, atsijungti, izrakstīties, iziet,
    wyloguj, wyloguj się, wylogowanie, odhlásit, odhlásit se, odhlášení, odhlásiť sa, odhlásenie,
    odjava, odjavi se, одјава, kijelentkezés, kilépés, deconectare, ieșire, tanca la sessió,
    tancar sessió, pechar sesión, amaitu saioa, allgofnodi, çıkış, çıkış yap, oturumu kapat,
    αποσύνδεση, выход, выйти, выйти из аккаунта, выйти из системы, vyhod, vykhod, vyjti, вийти,
    вихід, изход, התנתק, התנתקות, تسجيل الخروج, تسجيل خروج, خروج, خروج از حساب, لاگ آؤٹ, लॉग आउट,
    साइन आउट, লগ আউট, ออกจากระบบ, đăng xuất, keluar, log keluar, mag-log out, ondoka, 退出,
    退出登录, 注销, 登出, 註銷, 安全退出, ログアウト, サインアウト, 로그아웃"""
)
LEAVING = _phrases("exit, quit, quitter, sortir, beenden, verlassen, uscita, thoát")
"""These may log out, and may as well be a section of a magazine."""
CHANGING = _phrases(
    """delete, remove, löschen, loeschen, entfernen, supprimer, effacer, eliminar, borrar, excluir,
    apagar, remover, elimina, cancella, rimuovi, verwijderen, verwijder, ta bort, radera, slett,
    slet, poista, usuń, smazat, odstranit, zmazať, törlés, șterge, obriši, sil, διαγραφή, удалить,
    udalit, видалити, изтрий, מחק, حذف, हटाएं, ลบ, xóa, hapus, 删除, 刪除, 削除, 削除する, 삭제,
    add to cart, add to basket, add to bag, add to wishlist, in den warenkorb,
    zum warenkorb hinzufügen, ajouter au panier, añadir al carrito, agregar al carrito,
    añadir a la cesta, adicionar ao carrinho, aggiungi al carrello, in winkelwagen,
    toevoegen aan winkelwagen, lägg i varukorg, legg i handlekurv, læg i kurv, lisää ostoskoriin,
    dodaj do koszyka, do koszyka, do košíku, přidat do košíku, kosárba, adaugă în coș, sepete ekle,
    προσθήκη στο καλάθι, в корзину, добавить в корзину, додати в кошик, הוספה לסל, أضف إلى السلة,
    thêm vào giỏ, tambah ke keranjang, 加入购物车, 加入購物車, カートに入れる, カートに追加,
    장바구니 담기, unsubscribe, abbestellen, abonnieren, se désabonner, désabonner, désinscription,
    se désinscrire, s'abonner, darse de baja, suscribirse, cancelar suscripción, disiscriviti,
    uitschrijven, wypisz się, отписаться, подписаться, 取消订阅, 配信停止, 구독 취소,
    subscribe, vote, upvote, downvote, abstimmen, voter, votar, vota, głosuj, голосовать,
    проголосовать, oy ver, 投票,
    mark as read, mark all read, mark all as read, mark forums read, als gelesen markieren,
    alle foren als gelesen markieren, marquer comme lu, marcar como leído, marcar como lido,
    segna come letto, oznacz jako przeczytane, отметить как прочитанное"""
)
_ACTING = LOGGING_OUT | CHANGING

_ALWAYS = r"log[-_]?(?:out|off)|sign[-_]?(?:out|off)|unsubscribe|add[-_]?to[-_]?(?:cart|basket)"
# These are also the names of articles and manual pages, so they need more than the word.
_VERBS = (
    r"delete|remove|destroy|(?:up|down|un)?vote|(?:un)?like|(?:un)?subscribe|(?:un)?watch"
    r"|(?:un)?follow|(?:un)?bookmark|report|mark[-_]?(?:as[-_]?|all[-_]?)?(?:un)?read"
)
_ACTING_PATH = re.compile(
    rf"/(?:{_ALWAYS})(?:\.(?:php|aspx?|jsp|do|cgi))?(?:/|$)"
    rf"|[/.]\d+/(?:{_VERBS})/?$"
    r"|/(?:delete|remove|destroy|upvote|downvote|vote|subscribe)(?:/\d{1,3}|/\d{5,})/?$"
    r"|/(?:cart|basket|wishlist)/(?:add|remove|clear)\b"
)
_ACTING_QUERY = re.compile(
    rf"[?&;](?:action|act|do|mode|op|cmd|task|sa)=[\w.-]{{0,20}}?(?:{_ALWAYS}|{_VERBS})"
    r"(?![a-z]*(?:s|ed|ers?)\b)"
    rf"|[?&;](?:{_ALWAYS}|delete|remove|(?:up|down)?vote|subscribe|unwatch)(?:[=&;]|$)"
    # A link that carries a token against forgery is one that changes something.
    r"|[?&;]_?(?:[a-z]{0,4}nonce|[cx]srf\w*|sesskey|sesc|my_post_key)="
    r"|[?&;](?:authenticity_|security)token=",
    re.IGNORECASE,
)
_ACTING_SCRIPT = re.compile(rf"/(?:{_VERBS})(?:\.(?:php|aspx?|jsp|do|cgi))?/?$")
_SCRIPT_ENDINGS = (".php", ".asp", ".aspx", ".jsp", ".do", ".cgi")
_ARTICLE = re.compile(r"/wiki/(?![^/]*:)|\.(?:s?html?|pdf|md|txt)$")
_TOP_PAGE = re.compile(r"(?:/[a-z]{2})?/([^/]+)\.html?")
_COMMAND = re.compile(
    r"(?:^|[&;])(?:a[ck]\w{1,4}n|accion|azione|akcja|act|do|mode|op|cmd|task)=([^&;]+)"
)
_ID = re.compile(r"\d{1,3}|\d{5,}|[0-9a-f]{16,}")  # four digits may be a year


def is_article(url: str) -> bool:
    """Whether it looks like a page to read, which may well be about logging out."""
    return "?" not in url and _ARTICLE.search(url) is not None


def is_action(url: str) -> bool:
    path, mark, query = url[url.index("/", 8) :].partition("?")
    if _ACTING_PATH.search(path) or _acts_in_any_language(path, query):
        return True
    if not query:
        return False
    is_script = _ACTING_SCRIPT.search(path) and not path.endswith(("/watch", "/report"))
    return bool(is_script or _ACTING_QUERY.search(mark + query))


def _acts_in_any_language(path: str, query: str) -> bool:
    if query and any(_word(each) in _ACTING for each in _COMMAND.findall(query)):
        return True
    if not query and _ARTICLE.search(path):
        top = _TOP_PAGE.fullmatch(path)
        return top is not None and _word(top[1]) in LOGGING_OUT
    *_, before, last = f"/{path.rstrip('/')}".split("/")
    if _ID.fullmatch(last):
        return _word(before) in _ACTING
    word = _word(last.rpartition(".")[0] if last.endswith(_SCRIPT_ENDINGS) else last)
    # A capital marks a title, as in /topics/Logout.
    if word in LOGGING_OUT and (last[:1].islower() or not before or "%" in last or "." in last):
        return True
    return word in CHANGING and bool(query or _ID.fullmatch(before))


@lru_cache(maxsize=4096)
def _word(slug: str) -> str:
    return plain(unquote(slug))
