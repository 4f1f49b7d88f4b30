"""Texts as the full-text search compares them: folded terms, with one space between two.

SQLite's own tokenizers would take `東京旅行` or `IMG0412` for one word.
"""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePath

from fuzzytagger.keywords.spelling import fold

BOUNDARY = "¦"  # no text has this term, so no phrase reaches from one text into the next
USER_DEPTH = 5  # a folder with the user's name, as in /run/media/anna, lies no deeper than this

# Each of these is a term of its own: Thai, Lao, Khmer, Japanese, Chinese and Korean letters, and emoji.
_SINGLE = (
    "\u0e00-\u0eff\u1780-\u17ff\u2600-\u27bf\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U0001f300-\U0001faff\U00020000-\U0003ffff"
)
# Not `\W`, which would break the words of Indian scripts at each vowel sign.
_SEPARATOR = r"\s\0-`{-\xbf×÷\u060c\u0964\u2000-\u25ff\u3000-\u303f\u30fb\ud800-\udfff\ufe00-\ufe0f"
_TERM = rf"\d+|[{_SINGLE}]|[^\d{_SEPARATOR}{_SINGLE}]+"
_UNACCENTED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)


def terms_of(text: str) -> str:
    """`Anna's IMG_0412` is `anna img 412`."""
    folded = fold(text)
    if not folded.isascii():
        folded = unicodedata.normalize("NFC", folded).translate(_UNACCENTED)
    if "'" in folded:
        folded = re.sub(r"(?<=\w)'s\b", "", folded)
    terms = re.findall(r"\d+|[a-z]+" if folded.isascii() else _TERM, folded)
    return " ".join([term.lstrip("0") or "0" for term in terms])


def terms_of_all(texts: Iterable[str]) -> str:
    """Several texts as one. `SummerTrip` is there both as one word and as two."""
    spellings = (each for text in texts for each in (text, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
    return f" {BOUNDARY} ".join(filter(None, map(terms_of, dict.fromkeys(spellings))))


def terms_of_folder(folder: str) -> str:
    """Without its levels down to the user's own, or Anna's name would find all of her photos."""
    levels, user = PurePath(folder).parts, os.path.basename(os.path.expanduser("~"))
    below = levels[levels.index(user) + 1 :] if user in levels[:USER_DEPTH] else levels[1:]
    return f" {BOUNDARY} ".join(terms_of_all([level]) for level in below)
