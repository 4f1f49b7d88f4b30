"""The whole keyword tree, with the number of photos that a search finds for each of its places."""

from typing import NamedTuple

from fuzzytagger.index.query.engine import Engine
from fuzzytagger.keywords.paths import Keyword, branches_of, key_of
from fuzzytagger.keywords.spelling import fold
from fuzzytagger.library.search.senses import Senses
from fuzzytagger.library.tree.tree import KeywordTree


class TreeWord(NamedTuple):
    path: Keyword
    photos: int
    is_owners: bool  # otherwise only our predictions stand there
    is_category: bool = False
    synonyms: tuple[str, ...] = ()


def counted_tree(tree: KeywordTree) -> list[TreeWord]:
    """Each word before its children, in the order of the alphabet, and the owner's branches before ours."""
    vocabulary, branches = tree.vocabulary, tree.branches()
    engine, senses, decisions = Engine(tree.index.cache), Senses(tree), vocabulary.decisions
    in_use = engine.in_use()
    ours = {
        key_of(path): path[-1]
        for name in filter(None, in_use.values())
        for path in branches_of(vocabulary.path(name))
    }

    def photos(key: str) -> int:
        if "|" in key and key not in ours and not senses.is_our_place(key):
            return branches[key].photos
        sense = senses.of_place(key) if "|" in key else senses.of(key)
        is_used = sense.branches or any(word in in_use for word in (*sense.words, *sense.predictions))
        return engine.count(sense) if is_used else 0

    def position(key: str) -> tuple[bool, list[tuple[str, str]]]:
        levels = key.split("|")
        return levels[0] not in branches, list(zip(fold(key).split("|"), levels, strict=True))

    found: dict[str, TreeWord] = {}
    for key in sorted({*branches, *ours}, key=position):
        above = found[parent].path if (parent := key.rpartition("|")[0]) else ()
        path, synonyms = (
            (*above, branches[key].word if key in branches else ours[key]),
            decisions.synonyms.get(key, ()),
        )
        found[key] = TreeWord(
            path, photos(key), key in branches, key in decisions.categories, tuple(synonyms)
        )
    return list(found.values())
