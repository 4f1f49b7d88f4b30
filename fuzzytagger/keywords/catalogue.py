"""A host's catalogue as one more replica: taking in the edits made there, and saying how it must change."""

from fuzzytagger.keywords.comparison import Comparison
from fuzzytagger.keywords.contents import FILE, IPTC, TREE, Contents, Field, Signature
from fuzzytagger.keywords.lexicon import Lexicon
from fuzzytagger.keywords.paths import ROOT, Keyword, is_marked, key_of, levels_of
from fuzzytagger.keywords.photo_words import PhotoWords
from fuzzytagger.keywords.reading import PlaceWords, meanings_in, words_in
from fuzzytagger.keywords.reconcile import take_in
from fuzzytagger.keywords.renaming import Renamer
from fuzzytagger.keywords.replica import Replica, SeenPlace, ordered
from fuzzytagger.keywords.saves import Save

CATALOGUE = "catalogue"

Tags = frozenset[Keyword]


def reconcile_catalogue(
    photo: PhotoWords, before: Tags | None, now: Tags, lexicon: Lexicon
) -> tuple[PhotoWords, Tags]:
    """The photo's words, and the tags that are only the host's copies of ours.

    The host's plugin keeps the base, `before`, which is None until the first exchange. The catalogue then
    holds what it once read from the file, and may lack any change that we have made since.
    """
    if before is None:
        base, signature = Replica(unsynced=photo.place(FILE).replica(TREE).unsynced), None
    else:
        held = _words(before, photo).get(TREE)
        base = Replica(ordered(held.marked), others=tuple(held.keys)) if held else Replica()
        signature = Signature()
    seen = SeenPlace({TREE: base})
    beside_iptc = bool(photo.place(FILE).replica(IPTC).leaves)
    save = Save(CATALOGUE, seen, _words(now, photo), None, signature, True, beside_iptc, catalogue=True)
    comparison = Comparison.of(save, photo, None, edited=False)
    copies = frozenset(tag for tag in now if key_of(tag) in comparison.changes[TREE].now.ours)
    return take_in(photo, [comparison], lexicon, photo.revision), copies


def tags_to_change(photo: PhotoWords, now: Tags, copies: Tags) -> tuple[Tags, Tags]:
    """Those to attach, and those to detach."""
    ours = {(ROOT, *word.path) for word in photo.predicted}
    renamer, meanings = Renamer(photo.renamings), meanings_in(_contents(now), photo.paths)
    # A tag that was cut at a comma goes when the whole keyword does.
    meant = {tag: levels_of(meanings[key_of(tag)][0]) if key_of(tag) in meanings else tag for tag in now}
    old = {tag for tag in now if renamer.replacement(TREE, meant[tag]) != (meant[tag],)}

    def is_unwanted(tag: Keyword) -> bool:
        word = photo.find(key_of(meant[tag]))
        return tag not in ours if is_marked(tag) else bool(word and word.must_leave_files)

    held = {key_of(tag) for tag in now - copies - old if not is_marked(tag)}
    held |= {level for key in held for level in key.split("|")}
    owner = {word.path for word in photo.owner if word.key not in held}
    return frozenset((ours - now) | owner), frozenset(filter(is_unwanted, now)) | copies | old


def _words(tags: Tags, photo: PhotoWords) -> PlaceWords:
    return words_in(_contents(tags), photo)[CATALOGUE]


def _contents(tags: Tags) -> Contents:
    field = Field(CATALOGUE, TREE, tuple(sorted(tags)))
    return Contents(fields=(field,), records={}, signatures={CATALOGUE: Signature()}, darktable=True)
