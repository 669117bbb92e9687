"""How alike a field's name and a column's name are, by their words and by their meaning.

The only words listed here are those for kinds of value that any site may have, such as a date.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from salticid.core.text import UNSPACED


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_KINDS = {
    "title": "title name headline titel titre titulo titolo nom nombre nome naam navn namn nimi"
    " tytul nazwa nazev baslik bezeichnung название наименование заголовок имя назва"
    " 标题 名称 標題 名稱 书名 タイトル 名前 商品名 제목 이름",
    "price": "price cost preis prix precio prezzo preco prijs pris hinta cena fiyat цена ціна"
    " стоимость 价格 價格 售价 価格 値段 가격",
    "date": "date datum fecha dato tarih дата 日期 日付 날짜",
    "phone": "phone telephone tel telefon telefono telefone telefoon puhelin телефон 电话 電話"
    " 電話番号 전화 전화번호",
    "email": "email mail courriel correo почта 邮箱 メール 이메일",
    "url": "url website homepage webseite webpage www sitio сайт 网站 网址 ウェブサイト 홈페이지",
    "image": "image photo picture img thumbnail bild foto imagen immagine imagem afbeelding"
    " zdjecie изображение фото 图片 画像 사진",
    "description": "description desc beschreibung descripcion descrizione descricao beschrijving"
    " beskrivning beskrivelse opis popis описание опис 描述 简介 説明 설명",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_JOINED = {"web site": "website", "site web": "website", "e mail": "email", "home page": "homepage"}
_OF = word_set("of de del della du des di da do van der d")
_FILLERS = _OF | word_set("the a an la le el il l on by s")
_BY = word_set("by von par de por di door av af")
_PLURAL_ENDINGS = word_set("s es e n en er r x i и ы а")
_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_STEM = 5


def spelled_out(name: str) -> str:
    """`datePublished` and `date_published` as `date published`."""
    return " ".join(_WORD.findall(_HUMPS.sub(" ", name))).lower()


def is_byline(label: str) -> bool:
    return label.casefold().strip() in _BY


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """The words that matter, the main one last. A word for a kind of value becomes that kind."""
    letters = unicodedata.normalize("NFD", spelled_out(name)).replace("ł", "l")
    text = unicodedata.normalize("NFC", re.sub("(?<=[a-z])[\u0300-\u036f]+", "", letters))
    for apart, joined in _JOINED.items():
        text = re.sub(rf"\b{apart}\b", joined, text)
    words = text.split()
    if at := next((at for at, word in enumerate(words) if word in _OF), 0):
        words = words[at:] + words[:at]  # "type of school" is a type
    kept = [word for word in words if word not in _FILLERS] or words
    parts = [part for word in kept for part in _split_kind(word)]
    if len(parts) > 1 and parts[-1] == "number" and parts[-2] == "phone":
        parts.pop()
    return tuple(parts)


def kind_of(name: str) -> str | None:
    """The kind of value that a name asks for, such as `date` for "Erscheinungsdatum"."""
    kinds = [word for word in words_of(name) if word in _KINDS]
    return kinds[-1] if kinds else None


def word_likeness(field: str, name: str) -> float:
    """From 0 to 1. "Net weight" is a weight, and "weight class" is less so."""
    wanted, given = words_of(field), words_of(name)
    if not (wanted and given):
        return 0.0
    if "".join(wanted) == "".join(given):
        return 1.0
    numbers = [{word for word in words if word.isdecimal()} for words in (wanted, given)]
    if all(numbers) and numbers[0] != numbers[1]:
        return 0.0
    found = [max(_alike(word, other) for other in given) for word in wanted]
    used = [max(_alike(other, word) for other in wanted) for word in given]
    if min(found) > 0:
        strength = sum(found) / len(found)
        if min(used) > 0:
            return 0.97 * strength
        is_main = used[-1] > 0 or given[-1].isdecimal() or given[-1] == "title"
        return strength * ((0.7 if is_main else 0.5) + 0.2 * sum(used) / len(used))
    if min(used) > 0:
        is_main = found[-1] > 0 or wanted[-1].isdecimal() or wanted[-1] in _KINDS
        return min(used) * (
            0.85 if wanted[-1] in ("title", "number") and found[0] else 0.68 if is_main else 0.55
        )
    return 0.5 * sum(found) / len(found)


def _split_kind(word: str) -> list[str]:
    if kind := _KIND_OF.get(word) or _KIND_OF.get(word.removesuffix("s")):
        return [kind]
    for ending, kind in _KIND_OF.items():
        is_long = len(ending) >= _STEM or _IS_UNSPACED.match(ending)
        if is_long and word.endswith(ending) and len(word) - len(ending) > ending.isascii() * 2:
            return [word.removesuffix(ending), kind]
    return [word]


def _alike(one: str, other: str) -> float:
    if one == other:
        return 1.0
    short, long = sorted((one, other), key=len)
    if short.isdecimal():
        return 0.0
    if _IS_UNSPACED.match(short):
        return 0.75 if len(short) > 1 and short in long else 0.0
    if are_variants(short, long):
        return 0.97
    if len(short) < _STEM:
        return 0.0
    shared = len(shared_start([short, long]))
    return 0.8 if long.endswith(short) or (shared >= _STEM and 2 * shared > len(short)) else 0.0


def are_variants(label: str, other: str) -> bool:
    """Whether two labels differ by no more than the ending of a plural."""
    short, long = sorted((label, other), key=len)
    ending = long.removeprefix(short)
    return not ending or (len(short) > 2 and ending in _PLURAL_ENDINGS)


def shared_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: next((at for at, each in enumerate(first) if each != last[at]), len(first))]
