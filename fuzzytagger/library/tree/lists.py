"""Importing a keyword list into the tree, and exporting the tree as one."""

from dataclasses import replace
from pathlib import Path
from typing import TextIO

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.index.branches import Branch
from fuzzytagger.keywords.decisions import Decisions
from fuzzytagger.keywords.paths import levels_of
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.library.namesakes import stands_with_its_family
from fuzzytagger.library.report import Report
from fuzzytagger.library.tree import keyword_list
from fuzzytagger.library.tree.keyword_list import ListedWord
from fuzzytagger.library.tree.tree import KeywordTree
from fuzzytagger.textfile import is_present


def with_list(tree: KeywordTree, words: dict[str, ListedWord]) -> Decisions:
    """The decisions once a list is added. No word leaves the tree, and no photo's words change."""
    before = tree.vocabulary.decisions
    categories = {key: True for key in before.categories if key not in words}
    return replace(
        before,
        listed=before.listed | {key: word.path[-1] for key, word in words.items()},
        synonyms=before.synonyms | {key: word.synonyms for key, word in words.items() if word.synonyms},
        categories=categories | {key: True for key, word in words.items() if word.is_category},
        labels=_spellings(tree, words) | before.labels,
    )


def export(tree: KeywordTree, target: Path | TextIO) -> Report:
    """Write the owner's tree as a list, without our predictions."""
    decisions, branches, words = tree.vocabulary.decisions, tree.branches(), dict[str, ListedWord]()
    for key in sorted(branches, key=levels_of):
        above = words[parent].path if (parent := key.rpartition("|")[0]) else ()
        path = (*above, branches[key].word)
        words[key] = ListedWord(path, key in decisions.categories, decisions.synonyms.get(key, []))
    text, left_out = keyword_list.as_text(words.values())
    if isinstance(target, Path):
        _save(target, list(words.values()), text)
    else:
        target.write(text)
    notes = [
        f"“{'|'.join(path)}” is left out, since a list would give its punctuation another meaning."
        for path in left_out
    ]
    return Report(words=len(words) - len(left_out), notes=notes)


def _save(file: Path, words: list[ListedWord], text: str) -> None:
    """It replaces only a list of much the same words, such as an earlier export."""
    try:
        if is_present(file) and not _is_replaceable(file, words):
            raise TaggerError(
                f"{file}: this file exists, and is no list of your keywords; choose another name"
            )
        storage.save(file.resolve(), text.encode())
    except OSError as error:
        raise TaggerError(f"{file}: {cause_of(error)}") from None


def _is_replaceable(file: Path, words: list[ListedWord]) -> bool:
    if file.is_file() and not file.stat().st_size:
        return True
    try:
        held = {identity(word.path[-1]) for word in keyword_list.read(file).values()}
    except TaggerError:
        return False
    return 2 * len(held & {identity(word.path[-1]) for word in words}) >= len(held)


def _spellings(tree: KeywordTree, words: dict[str, ListedWord]) -> dict[str, str]:
    """By name, the list's spellings of our words, so that a program shows each word once."""
    vocabulary, on_photos, found = tree.vocabulary, tree.branches(), dict[str, list[str]]()
    for key, word in sorted(words.items(), key=lambda item: len(item[1].path)):
        text = word.path[-1]
        if word.is_category or (name := vocabulary.name(text)) not in vocabulary:
            continue
        branch = on_photos.get(key, Branch(key, text))
        # A dog called Cookie must not give her name to our biscuits, so a synonym needs more evidence.
        is_sure = vocabulary.labelled(text) or branch.photos or stands_with_its_family(word.path, vocabulary)
        if is_sure and not tree.is_namesake(branch):
            found.setdefault(name, []).append(text)
    best = {
        name: min(
            texts,
            key=lambda text: (
                identity(text) != identity(vocabulary.label(name)),
                not vocabulary.labelled(text),
            ),
        )
        for name, texts in found.items()
    }
    return {name: text for name, text in best.items() if text != vocabulary.label(name)}
