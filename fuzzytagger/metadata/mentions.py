"""Where a photo still names a word outside its keyword fields. Those texts are not ours to change."""

import re
from pathlib import Path

from fuzzytagger.keywords.spelling import identity
from fuzzytagger.metadata import iptc
from fuzzytagger.metadata.photo import locate, opened
from fuzzytagger.metadata.texts import CAPTION, TITLE, TextFields, texts

_FIELDS = {
    "caption": CAPTION,
    "title": TITLE,
    "metadata that we can't rewrite": TextFields(
        xmp_properties=("pdf:Keywords", "xmp:Keywords"),
        xmp_members=("mwg-kw:Keyword",),
        iptc_datasets=(iptc.CATALOGUE_SETS,),
    ),
    "face region": TextFields(
        xmp_properties=("Iptc4xmpExt:PersonInImage",),
        xmp_members=("mwg-rs:Name", "MPReg:PersonDisplayName"),
    ),
}
# A letter or digit, except in Thai, Japanese and Chinese, where no space shows that a word ends.
_WORD_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"


def mentions(path: Path, word: str) -> list[str]:
    """The kinds of text, such as "caption", that hold the whole word, in the photo or its sidecars.

    It raises what `photo.read` does.
    """
    whole_word = re.compile(f"(?<!{_WORD_LETTER}){re.escape(identity(word))}(?!{_WORD_LETTER})")
    held: dict[str, list[str]] = {kind: [] for kind in _FIELDS}
    for name, file in locate(path).items():
        with opened(path, name, file) as (place, _):
            for kind, fields in _FIELDS.items():
                held[kind] += texts(place, fields)
    return [kind for kind, found in held.items() if any(whole_word.search(identity(text)) for text in found)]
