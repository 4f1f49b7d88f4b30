"""What the owner can ask of a photo's entry. The sync step then brings the file up to it."""

from dataclasses import replace

from fuzzytagger.index.entry import Entry
from fuzzytagger.library import rejections
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.words import identity


def add(word: str, vocabulary: Vocabulary, entry: Entry) -> Entry:
    """Make a word the owner's, as they typed it. Adding one that we predicted confirms it."""
    name = vocabulary.name(word)
    held = next((text for text in entry.owner_words if identity(text) == identity(word)), None)
    return replace(
        entry,
        owner=entry.owner if held else [*entry.owner, (word,)],
        taught=list(dict.fromkeys([*entry.taught, held or word])),
        private=[other for other in entry.private if other != identity(word)],
        rejected=[text for text in entry.rejected if rejections.name_of(text, vocabulary) != name],
        predicted=_predicted_but(name, vocabulary, entry),
        pending=entry.pending or held not in entry.taught or identity(word) in entry.private,
        foreign=False,
    )


def remove(word: str, vocabulary: Vocabulary, entry: Entry) -> Entry:
    """Take a word out for good, whether the owner's, ours, or not yet given."""
    name, meant = vocabulary.name(word), _meant(word, vocabulary, entry)
    kept = [rejections.kept_as(text, vocabulary) for text in meant] or [name if name in vocabulary else word]
    rejected = sorted({*entry.rejected, *kept})
    return replace(
        _without(meant, entry),
        rejected=rejected,
        predicted=_predicted_but(name, vocabulary, entry),
        pending=entry.pending or rejected != list(entry.rejected),
        foreign=False,
    )


def withdraw(word: str, vocabulary: Vocabulary, entry: Entry) -> Entry:
    """Take back an `add` or a `remove`, and leave the word to the model again."""
    name = vocabulary.name(word)
    added = [text for text in _meant(word, vocabulary, entry) if text in entry.taught]
    return replace(
        _without(added, entry),
        rejected=[text for text in entry.rejected if rejections.name_of(text, vocabulary) != name],
        written=[*entry.written, *added],  # ours to replace, from now on
        pending=True,
        foreign=False,
    )


def undo(entry: Entry) -> Entry:
    """Rejections stay in the index, and hold again when the photo is next tagged."""
    return replace(entry, predicted={}, undone=True, foreign=False, pending=True)


def claim(entry: Entry) -> Entry:
    """`tagger tag` takes up a photo that was undone, and takes over another library's."""
    return replace(entry, undone=False, foreign=False, pending=entry.pending or entry.undone or entry.foreign)


def _meant(word: str, vocabulary: Vocabulary, entry: Entry) -> list[str]:
    """The owner's keywords that a typed word stands for: that very spelling, or else the word's others."""
    exact = [text for text in entry.owner_words if identity(text) == identity(word)]
    return exact or [text for text in entry.owner_words if vocabulary.name(text) == vocabulary.name(word)]


def _predicted_but(name: str, vocabulary: Vocabulary, entry: Entry) -> dict[str, float]:
    """For a photo that is offline. Any other has its words chosen again."""
    return {word: d for word, d in entry.predicted.items() if rejections.name_of(word, vocabulary) != name}


def _without(words: list[str], entry: Entry) -> Entry:
    return replace(
        entry,
        owner=[keyword for keyword in entry.owner if keyword[-1] not in words],
        taught=[text for text in entry.taught if text not in words],
    )
