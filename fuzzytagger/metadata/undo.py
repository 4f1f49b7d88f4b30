"""What an undo leaves: the owner's keywords, in as few of the fields that we created as will hold them."""

from collections.abc import Sequence

from fuzzytagger.metadata.fields import covered
from fuzzytagger.metadata.keywords import Edit
from fuzzytagger.metadata.place import Place, Texts


def leftovers(places: Sequence[Place], edit: Edit) -> dict[str, Texts]:
    """The texts of each field afterwards, for the places that hold anything of ours."""
    after = {place.name: place.edited(edit) for place in places}
    touched = [
        place
        for place in places
        if place.holds_ours
        or any(set(texts) - set(after[place.name].get(kind, ())) for kind, texts in place.texts.items())
    ]
    fields = {
        (place, kind): place.keywords(
            kind, after[place.name].get(kind, ()) if place in touched and not place.refusal else None
        )
        for place in places
        for kind in place.texts
    }
    # The last first, so that a word which is nowhere else stays in the photo's `dc:subject`.
    for place, kind in reversed(list(fields)):
        if place in touched and kind.name in place.created:
            others = (each for key, keywords in fields.items() if key != (place, kind) for each in keywords)
            if covered(fields[place, kind], others):
                del fields[place, kind]
                after[place.name].pop(kind, None)
    return {place.name: after[place.name] for place in touched}
