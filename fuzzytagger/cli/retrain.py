from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from fuzzytagger.cli.advice import advice_lines
from fuzzytagger.cli.output import counted, finish, say, visible
from fuzzytagger.errors import TaggerError

if TYPE_CHECKING:
    from fuzzytagger.library.learn.lesson import Lesson, WordLesson


def retrain(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")
    ] = False,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Go back to the model before the last.")
    ] = False,
    no_new_words: Annotated[
        bool, typer.Option("--no-new-words", help="Start to learn none of the words that you added.")
    ] = False,
) -> None:
    """Learn from your keywords and corrections, and update the library.

    It starts to learn the words that you gave with `tagger add`, and prints each word that changes, with the
    photos that gain it (+) and lose it (-). No photo is decoded again.
    """
    from fuzzytagger.library.library import Library

    if dry_run and rollback:
        raise TaggerError("Give --dry-run or --rollback, not both. `tagger retrain` takes back a rollback.")
    with Library() as library:
        lesson = (
            library.rollback() if rollback else library.retrain(dry_run=dry_run, new_words=not no_new_words)
        )
    report(lesson)
    if rollback:
        done = "Went back to the model before"
    elif lesson.changed and not lesson.photos:
        done = "No keyword or correction of yours is left to learn from"
    elif lesson.photos:
        done = f"{'Would learn' if dry_run else 'Learned'} from {counted(lesson.photos, 'photo')}"
    else:
        done = "There is nothing to learn from until you use `tagger add` or `tagger remove`"
    changed = f"the keywords of {counted(lesson.changed, 'photo')} {'would change' if dry_run else 'changed'}"
    finish(lesson.rescored.writes, f"{done}; {changed}" if lesson.photos or lesson.changed else done)


def report(lesson: Lesson) -> None:
    """The words that changed, those that the owner has just corrected, and the offers."""
    news = [word for word in lesson.words if word.gained or word.lost or word.started or word.asked]
    single = [
        word for word in news if word.examples == 1 and not (word.gained or word.lost or word.rejections)
    ]
    if len(single) > 1:
        news = [word for word in news if word not in single]
    width = min(max((len(word.word) for word in news), default=0), 24)
    for word in news:
        print(
            visible(f"{word.word:<{width}}  {word.gained:>+6} {f'-{word.lost}':>6}  {_about(word)}").rstrip()
        )
    if len(single) > 1:
        say(f"{len(single):,} keywords are on one photo each, which is too few to learn from.")
    for _, text in advice_lines(lesson.advice):
        say(f"{text[0].upper()}{text[1:]}.")
    for error in lesson.rescored.writes.errors:
        say(error)


def _about(word: WordLesson) -> str:
    counts = (word.examples, "example"), (word.rejections, "rejection")
    evidence = ", ".join(counted(count, noun) for count, noun in counts if count)
    note = word.note if word.learned or not word.note else f"not learned: {word.note}"
    if word.started and word.learned:
        note = f"{note}, from now on"
    return f"{note} ({evidence})" if evidence else note
