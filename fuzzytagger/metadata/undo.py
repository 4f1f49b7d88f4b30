"""What an undo leaves: the owner's keywords, without the copies that we made of them."""

from collections.abc import Collection, Sequence

from fuzzytagger.keywords.edit import Edit
from fuzzytagger.metadata.fields import XP, Kind, covered
from fuzzytagger.metadata.place import Place


def leftovers(
    places: Sequence[Place], edit: Edit, fixed: Collection[str] = ()
) -> dict[str, dict[Kind, list[str]]]:
    """The texts of each field afterwards, for the places that hold anything of ours and are not `fixed`."""
    after = {}
    for place in places:
        if place.name in fixed:
            continue
        texts = place.edited(edit)
        if place.holds_ours or any(set(old) - set(texts.get(kind, ())) for kind, old in place.texts.items()):
            after[place.name] = texts
    fields = {
        (place, kind): place.keywords(kind, texts)
        for place in places
        for kind, texts in after.get(place.name, place.texts).items()
    }
    # The last first, so that a word which is nowhere else stays in the photo's `dc:subject`.
    for place, kind in reversed(list(fields)):
        if place.name not in after or kind.name not in place.created:
            continue
        # A field that the owner has added to is theirs, and may be the only one that their program reads.
        # No program reads XPKeywords alone.
        copy = kind is XP or len(fields[place, kind]) <= place.created[kind.name]
        others = (each for key, keywords in fields.items() if key != (place, kind) for each in keywords)
        if copy and covered(fields[place, kind], others):
            del fields[place, kind], after[place.name][kind]
    return after
