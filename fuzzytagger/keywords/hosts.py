"""What particular programs do with keywords, as named rules."""

from fuzzytagger.keywords.contents import LONG_SIDECAR, SUBJECT, TREE, TREES, Contents
from fuzzytagger.keywords.paths import leaf_of
from fuzzytagger.keywords.reading import NO_WORDS, FieldWords, PlaceWords
from fuzzytagger.keywords.spelling import identity


def is_darktables_sidecar(place: str, contents: Contents) -> bool:
    return contents.darktable and place == LONG_SIDECAR


def is_darktables_save(fields: PlaceWords, changed: set[str], program: str) -> bool:
    """Whether it was darktable that saved its sidecar, from its catalogue.

    darktable writes through Exiv2, and keeps the flat field as a list of the tree's levels. Other programs
    edit its sidecars too, but they touch further fields, or only one of these two.
    """
    tree, flat = fields.get(TREE, NO_WORDS), fields.get(SUBJECT, NO_WORDS)
    levels = {identity(level) for keyword in (*tree.plain, *tree.marked.values()) for level in keyword}
    is_listed = tree.leaves <= flat.leaves <= levels
    return is_listed and changed <= {TREE, SUBJECT} and (TREE in changed or "exiv2" in program.lower())


def darktable_copies_predictions(tree: FieldWords, has_iptc: bool) -> bool:
    """At import, darktable attaches a photo's IPTC keywords as plain tags, our predictions among them."""
    return bool(tree.marked) and has_iptc


def mirrors_the_subject(field: str, fields: PlaceWords, changed: set[str]) -> bool:
    """digiKam, Lightroom and Windows save one list into several flat fields, and create those that lack."""
    subject = fields.get(SUBJECT, NO_WORDS)
    same = set(map(leaf_of, fields[field].keys)) == set(map(leaf_of, subject.keys))
    return field != SUBJECT and field not in TREES and same and len(changed) > 1


def may_come_from_a_catalogue(field: str) -> bool:
    """Every program that saves from a catalogue of its own writes a hierarchical field."""
    return field in TREES
