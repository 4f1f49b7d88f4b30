"""Telling the owner's `Rose` from our `rose`, by whether their photos show any trace of a flower."""

from collections.abc import Callable

from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords.paths import Keyword, branches_of, key_of
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

# On COCO's training photos, an eighth of the labelled things leave less confidence than this in their parent
# word. Over nine tenths of the photos of people and pets leave less in `flower` or `dessert`.
TRACE = 0.05


def unseen_words(entry: Entry, vocabulary: Vocabulary, confidence: Callable[[str], float]) -> tuple[str, ...]:
    """The keys of the places in the owner's tree that are spelled like a word that the photo lacks."""
    words, faces = entry.keywords, set(map(identity, entry.faces))

    def is_unseen(path: Keyword) -> bool:
        name = vocabulary.name(path[-1])
        if name not in vocabulary or stands_with_its_family(path, vocabulary):
            return False
        # The parent is asked, since the owner adds a word where we took the thing for another of its kind.
        witnesses = list(vocabulary.ancestors(name)[-1:])
        if not witnesses or len(path) > 1 or identity(path[-1]) in faces:  # a cat called Tiger is an animal
            witnesses.append(name)
        return any(confidence(witness) < TRACE for witness in witnesses)

    paths = {path for word in (*words.owner, *words.unsure) for path in branches_of(word.path)}
    return tuple(sorted({key_of(path) for path in paths if is_unseen(path)}))


def stands_with_its_family(path: Keyword, vocabulary: Vocabulary) -> bool:
    """Whether the tree itself says that a word is ours, as with `Animals|Dog`."""
    *parents, _ = vocabulary.family(vocabulary.name(path[-1]))
    return any(vocabulary.name(level) in parents for level in path[:-1])
