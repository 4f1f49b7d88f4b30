from __future__ import annotations

from typing import TYPE_CHECKING

import typer

from fuzzytagger.cli.arguments import Json, PhotosOrInput, photos_among
from fuzzytagger.cli.output import print_json, say, visible
from fuzzytagger.errors import PhotoError

if TYPE_CHECKING:
    from fuzzytagger.library.photo import Photo

UNSURE_HINT = " (perhaps not meant to go: `tagger add` restores, `tagger remove` drops)"


def show(photos: PhotosOrInput = None, json: Json = False) -> None:
    """Show photos' keywords, who gave each, and what else their files say."""
    from fuzzytagger.library.library import Library

    library, failed = Library(), False
    for path in photos_among(photos):
        try:
            (print_json if json else _describe)(library.photo(path))
        except PhotoError as error:
            say(error)
            failed = True
    raise typer.Exit(int(failed))


def _describe(photo: Photo) -> None:
    note = " (offline)" if photo.offline else " (keywords not yet in the file)" if photo.pending else ""
    facts = photo.facts
    lines = {
        "taken": photo.taken.replace("T", " "),
        "title": facts.title,
        "caption": facts.caption,
        "people": ", ".join(photo.people),
        "place": ", ".join(facts.place),
        "position": "{:.5f}, {:.5f}".format(*facts.position) if facts.position else "",
        "camera": ", ".join(filter(None, (facts.camera, facts.lens))),
        "rating": "marked as a reject" if facts.rating < 0 else "★" * facts.rating,
        "yours": ", ".join("|".join(k.hierarchy) for k in photo.keywords if k.source == "owner"),
        "unsure": ", ".join(photo.unsure) + UNSURE_HINT if photo.unsure else "",
        "predicted": ", ".join(f"{k.word} {k.score:.2f}" for k in photo.keywords if k.source == "predicted"),
        "rejected": ", ".join(photo.rejected),
    }
    print(visible(photo.path) + note)
    for label, text in lines.items():
        if text:
            print(f"  {label:<10} {visible(text)}")
