"""Words are found as people type them, in any script."""

import pytest

from salticid.search.analysis import word_matches, words_of
from salticid.search.folding import fold, is_plain


def page(language, text):
    return f'<html lang="{language}"><meta charset="utf-8"><title>1</title><p>{text}</p>'


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("ёлка", "елка"),
        ("за\u0301мок", "замок"),
        ("Donau\xaddampfer", "donaudampfer"),
        ("Straße", "STRASSE"),
        ("İSTANBUL ışık", "istanbul isik"),
        ("Łódź", "lodz"),
        ("cafe\u0301", "café"),
        ("ΟΔΥΣΣΕΥΣ", "οδυσσεύς"),
        ("الْمَدْرَسَةُ", "المدرسه"),
        ("إســلام", "اسلام"),
        ("می\u200cروم", "ميروم"),
        ("שָׁלוֹם", "שלום"),
        ("٢٠٢٤", "2024"),
        ("圖書館", "图书馆"),
        ("ｶﾒﾗ Ｗｅｂ", "カメラ web"),
        ("ภาษา\u200bไทย", "ภาษาไทย"),
    ],
)
def test_variants_are_one_word(written, typed):
    assert words_of(written) == words_of(typed) != []


@pytest.mark.parametrize(
    ("one", "other"), [("мой", "мои"), ("काम", "कम"), ("かき", "かぎ"), ("กิน", "กัน")]
)
def test_different_words_stay_apart(one, other):
    assert words_of(one) != words_of(other)


def test_the_quick_check_passes_over_nothing_that_folding_drops():
    marks = "\xad\u0301\u0483\u05b8\u064e\u094d\u200b\u200d\u202b\u2060\u2067\ufe0f\ufeff"
    for mark in marks:
        assert mark not in fold(f"a{mark}b")
        assert not is_plain(f"a{mark}b")


def test_marks_do_not_end_a_written_word():
    text = "за\u0301мок Donau\xaddampfer हिन्दी"
    assert [match[0] for match in word_matches(text)] == text.split()


GERMAN = {
    "last": page("de", "Der neue Kinderfahrradsattel ist weich und hält bei jedem Wetter."),
    "plural": page("de", "Die Werkstatt von Frau Müller repariert alte Rennräder und Tandems."),
    "plain": page("de", "Ein Fahrrad braucht einen guten Sattel, wenn die Reise lang ist."),
    "english": page("en", "The carpet of the parliament was cleaned with care, and it is dry."),
}


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("Sattel", ["plain", "last"]),
        ("Fahrrad", ["plain", "last"]),
        ("Kinder", ["last"]),
        ("Mueller", ["plural"]),
    ],
)
def test_a_compound_is_found_by_each_part_after_the_word_itself(corpus, query, found):
    corpus.put(GERMAN)
    assert corpus.find(query)[: len(found)] == found


def test_english_words_have_no_parts(corpus):
    corpus.put(GERMAN)
    assert corpus.find("parl", exact=True) == []


def test_arabic_words_are_found_behind_their_particles(corpus):
    corpus.put(
        {
            "with": page("ar", "ذهب الطلاب صباحا وبالمكتبة قرأوا قصصا كثيرة عن تاريخ بلادهم"),
            "without": page("ar", "يلعب الأطفال في الحديقة كل مساء حتى تغرب الشمس خلف الجبال"),
        }
    )
    assert corpus.find("مكتبة")[0] == corpus.find("المكتبة")[0] == "with"


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("lang:en", {"english"}),
        ("-lang:de", {"english"}),
        ("Tandems lang:DE-at", {"plural"}),
        ("Tandems lang:en", set()),
        ("lang:en lang:de", set(GERMAN)),
    ],
)
def test_the_language_filter(corpus, query, found):
    corpus.put(GERMAN)
    assert set(corpus.find(query)) == found
