from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from fuzzytagger.cli.output import counted, say, visible
from fuzzytagger.errors import TaggerError

if TYPE_CHECKING:
    from pathlib import Path

    from fuzzytagger.index.journal import JournalEntry

DEFAULT_LIMIT = 20
SENTENCES = {
    "add": "added “{word}” to {photos}",
    "label": "added “{word}” to {photos} in folders",
    "remove": "removed “{word}” from {photos}",
    "withdraw": "withdrew a correction of “{word}” on {photos}",
    "unsure": "made “{word}” unsure on {photos}",
    "undo": "took our keywords out of {photos}",
    "retrain": "retrained, which changed {photos}",
    "teach": "taught “{word}” and retrained, which changed {photos}",
    "stop": "stopped learning “{word}” and retrained, which changed {photos}",
    "rollback": "went back to the model before, which changed {photos}",
    "rename": "renamed “{word}” to “{new_word}” on {photos}",
    "block": "blocked “{word}”, which changed {photos}",
    "unblock": "unblocked “{word}”, which changed {photos}",
    "import": "imported the keyword list {word}, which changed {photos}",
    "revert": "took back entry {reverts} on {photos}",
}


def log(
    number: Annotated[
        int | None,
        typer.Argument(
            metavar="[N]", help="Print this entry's photos instead; with --json, their words too."
        ),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="Show this many entries.")] = DEFAULT_LIMIT,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each entry.")] = False,
) -> None:
    """List the latest corrections, renames, undos and retrainings, the newest first.

    It has those made in other programs too. `tagger revert` takes one back.
    """
    from json import dumps

    from fuzzytagger.library.library import Library

    library = Library()
    entries = library.log()
    if number is not None:
        if number not in {entry.number for entry in entries}:
            raise TaggerError(f"The journal has no entry {number}, or no longer; `tagger log` lists them.")
        for path, (gained, lost) in library.changes(number).items():
            print(dumps({"path": str(path), "gained": gained, "lost": lost}) if json else path)
        return
    for entry in entries[:limit]:
        if json:
            print(dumps({name: value for name, value in entry._asdict().items() if name != "model"}))
        else:
            taken_back = f" (taken back by entry {entry.reverted_by})" if entry.reverted_by else ""
            when, what = (
                entry.time[:16].replace("T", " "),
                describe(entry, library.changed_by(entry.number, 1)),
            )
            print(visible(f"{entry.number:>5}  {when}  {entry.author:<15}  {what}{taken_back}"))
    if not entries:
        say("The journal is empty. It lists each correction, undo and retraining.")
    elif len(entries) > limit:
        say(f"These are the latest {limit} of {len(entries):,}; --limit gives more.")


def describe(entry: JournalEntry, paths: list[Path]) -> str:
    """One photo is named, and more are counted."""
    photos = str(paths[0]) if entry.photos == 1 and paths else counted(entry.photos, "photo")
    return SENTENCES[entry.action].format(
        word=entry.word, new_word=entry.new_word, photos=photos, reverts=entry.reverts
    )
