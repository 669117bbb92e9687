"""The scripts that are written without spaces, as ranges for a pattern's character class."""

# Thai and Lao, Myanmar, Khmer, kana, and Chinese characters.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
HANGUL = "\uac00-\ud7af"
"""Korean has spaces, but joins its particles to the words."""
