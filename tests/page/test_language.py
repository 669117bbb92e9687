import subprocess
import sys

import pytest

from salticid.page.page import ParsedPage

ENGLISH = "The albatross is a bird of the open sea, and it can glide for hours with no effort."
GERMAN = "Der Albatros ist ein Vogel, der auf dem Meer lebt und sich nicht mit den Flügeln müht."
ESTONIAN = "Albatross on suur merelind, kes ei tule maale ja võib tundide kaupa tuules liuelda."


@pytest.mark.parametrize(
    ("declared", "text", "expected"),
    [
        ("", ENGLISH, "en"),
        ("", GERMAN, "de"),
        ("", "El albatros es un ave que vive en el mar y vuela por horas con las alas.", "es"),
        ("", "信天翁是一种大型海鸟。", "zh"),
        ("", "信天翁は大型の海鳥です。", "ja"),
        ("", "Альбатрос є птахом, що живе у морі та літає від берега до берега.", "uk"),
        ("", ESTONIAN, "et"),
        ("", "See lind on valge ja ta ei karda tormi, sest tema tiivad on väga pikad.", "et"),
        ("", "Albatrossi on suuri merilintu, joka voi liitää tuulessa tunteja ja on vahva.", "fi"),
        ("", "Albatrosas yra didelis jūrų paukštis, kuris valandų valandas sklando ore.", "lt"),
        ("", "Albatross ir liels jūras putns, kas stundām ilgi spēj planēt virs viļņiem.", "lv"),
        ("", "Albatros je velika morska ptica, ki lahko več ur jadra nad valovi.", "sl"),
        ("", "알바트로스는 큰 바닷새이다.", "ko"),
        ("", "Albatros", None),
        ("", "", None),
        ("", "12:30 | 4,5 % | 2021-03-04 | +++ | 17 | 18 | 19", None),
        ("", "Ω", None),
        ("en", ESTONIAN, "et"),
        ("en", "Diomedea exulans, Diomedea epomophora, Thalassarche cauta", "en"),
        ("en", GERMAN, "de"),
        ("en", "Альбатрос живёт над южным океаном и почти не машет крыльями.", "ru"),
        ("fr", GERMAN, "de"),
        ("de", "Le fou est un oiseau qui plonge dans la mer et pêche les sardines.", "fr"),
        ("ja", ENGLISH, "en"),
        ("de_AT", "Home of the week", "de"),
        ("gl", "O albatros é unha ave que vive no mar e voa por horas para os seus.", "gl"),
        ("x-default", "1 2 3", None),
    ],
)
def test_language(declared, text, expected):
    assert (
        ParsedPage(f"<html lang='{declared}'><p>{text}", "https://birds.test/").language == expected
    )


def test_the_model_is_not_loaded_for_english_or_declared_or_short_text():
    script = (
        "import sys; from salticid.page.language import language_of as of;"
        f"print(of({ENGLISH!r}), of({GERMAN!r}, 'de'), of('Log in'), 'py3langid' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["en", "de", "None", "False"]
