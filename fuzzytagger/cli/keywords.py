from __future__ import annotations

import io
import sys
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzzytagger.cli.output import counted, finish, say, visible
from fuzzytagger.cli.progress import progress
from fuzzytagger.errors import TaggerError

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.library.search.counting import TreeWord


def keywords(
    tree: Annotated[bool, typer.Option("--tree", help="Show the keyword tree.")] = False,
    import_: Annotated[
        Path | None,
        typer.Option(
            "--import",
            metavar="FILE",
            readable=False,
            help="Add a Lightroom or darktable keyword list to the tree.",
        ),
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="Write your tree as such a list; - prints it."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each keyword.")] = False,
) -> None:
    """List the keywords with their numbers of photos, or show, import or export your keyword tree."""
    from fuzzytagger.library.library import Library

    if sum(map(bool, (tree or json, import_, export))) > 1:
        raise TaggerError("Give --import or --export by itself.")
    with Library() as library:
        if import_:
            _import(library, import_)
        elif export:
            _export(library, export)
        elif tree:
            _print([_as_json(word) if json else _as_line(word) for word in library.tree()])
        else:
            counts = library.keywords()
            _print([dumps({"word": w, "count": n}) if json else f"{n:>7}  {visible(w)}" for w, n in counts])


def _import(library: Library, file: Path) -> None:
    with progress("Respelling") as advance:
        report = library.import_keywords(file, each=advance)
    words = counted(report.words, "keyword")
    respelled = (
        f"; the predictions of {counted(report.photos, 'photo')} took your spellings" if report.photos else ""
    )
    finish(
        report, f"Imported {words}{respelled}" if report.entry else f"The tree has the list's {words} already"
    )


def _export(library: Library, file: Path) -> None:
    is_printed = file == Path("-")
    if is_printed and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the programs read no other, whatever the locale
    report = library.export_keywords(sys.stdout if is_printed else file)
    finish(report, f"Exported {counted(report.words, 'keyword')}")


def _print(lines: list[str]) -> None:
    if lines:
        print("\n".join(lines))
    else:
        say("No photo has a keyword yet: see `tagger tag`.")


def _as_line(word: TreeWord) -> str:
    text = f"[{word.path[-1]}]" if word.is_category else word.path[-1]
    synonyms = "".join(f" {{{synonym}}}" for synonym in word.synonyms)
    return f"{word.photos:>7}  {'  ' * (len(word.path) - 1)}{visible(text + synonyms)}"


def _as_json(word: TreeWord) -> str:
    source = "owner" if word.is_owners else "predicted"
    known = {"word": word.path[-1], "count": word.photos, "hierarchy": word.path, "source": source}
    return dumps(known | {"category": word.is_category, "synonyms": word.synonyms})
