"""What the vocabulary's files define: the shipped words, then a language, then the owner's own file."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fuzzytagger import storage
from fuzzytagger.errors import TaggerError
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.model.vocabulary import syntax
from fuzzytagger.model.vocabulary.plurals import ENGLISH, forms
from fuzzytagger.model.vocabulary.syntax import Blocking, Definition, Plurals, Renaming, lines, parse
from fuzzytagger.places import cache_folder
from fuzzytagger.textfile import is_present, read_error
from fuzzytagger.version import __version__

WORDS = Path(__file__).with_name("words.txt")
LANGUAGES = Path(__file__).with_name("languages")
DEEPEST = 10
CACHE_FORMAT = 1


class Blob(NamedTuple):
    """One line of the vocabulary, as the model sees it."""

    name: str  # in brackets if it is no word, and only takes membership, for its parent or for nobody
    parent: str | None
    text: str  # what is embedded
    mark: str = ""  # see `syntax.MARKS`
    companions: tuple[str, ...] = ()  # words that its membership counts towards, besides its ancestors

    @property
    def hidden(self) -> bool:
        return self.name.startswith("(")


class Definitions:
    """A word's *name* is its English one in lower case. Its *label* is what the owner sees."""

    def __init__(self) -> None:
        self.blocked: frozenset[str] = frozenset()
        self._blobs: dict[str, Blob] = {}
        self._labels: dict[str, str] = {}
        self._meanings: dict[str, str] = {}  # identity of each spelling -> name; later lines win
        self._spellings: dict[str, list[str]] = {}
        self._endings: list[tuple[str, str]] = []  # the language's plurals
        self._translations: set[str] = set()  # the spellings that take those endings
        self._renamed: dict[str, tuple[Path, int]] = {}

    @cached_property
    def names(self) -> Sequence[str]:
        return tuple(self._labels)

    @cached_property
    def blobs(self) -> Sequence[Blob]:
        return tuple(self._blobs.values())

    def __contains__(self, name: object) -> bool:
        return name in self._labels

    def blob(self, name: str) -> Blob:
        return self._blobs[name]

    def label(self, name: str) -> str:
        """The name of a suggested path is that path, and its label is the last word."""
        return self._labels.get(name) or name.rpartition("|")[2]

    def ancestors(self, name: str) -> tuple[str, ...]:
        """From the top down, blocked ones included."""
        blob = self._blobs.get(name)
        return (*self.ancestors(blob.parent), blob.parent) if blob and blob.parent else ()

    def implied(self, name: str) -> set[str]:
        """The other words that a blob counts towards: its parent and companions, theirs, and so on."""
        found, due = set[str](), [name]
        while due:
            blob = self._blobs[due.pop()]
            due += (new := {*blob.companions, *filter(None, [blob.parent])} - found)
            found |= new
        return found - {name}

    def _read_all(self, own: Path | None, language: str, languages: Path | None) -> None:
        self._read_shipped()
        for path in _language_files(language, languages):
            self._read(path)
        if own and is_present(own):
            self._read(own)
        self._check_labels()

    def _read_shipped(self) -> None:
        """Reading them takes a third of a search, so what they define is cached. They only define words."""
        path = cache_folder() / "shipped-words.json"
        statuses = (file.stat() for file in (WORDS, Path(__file__), Path(syntax.__file__)))
        source = [__version__, *(f"{status.st_size} {status.st_mtime_ns}" for status in statuses)]
        with suppress(TaggerError, OSError):
            tables = dict.fromkeys(("labels", "meanings", "spellings"), dict)
            cached = storage.read_document(path, CACHE_FORMAT, source=list, blobs=list, **tables)
            if cached and cached["source"] == source:
                self._blobs = {row[0]: Blob._make((*row[:4], tuple(row[4]))) for row in cached["blobs"]}
                self._labels, self._meanings, self._spellings = (cached[table] for table in tables)
                return
        self._read(WORDS)
        defined = {"labels": self._labels, "meanings": self._meanings, "spellings": self._spellings}
        with suppress(OSError):  # another command may be saving the same
            storage.save_document(
                path, CACHE_FORMAT, {"source": source, "blobs": [*self._blobs.values()], **defined}
            )

    def _find(self, text: str) -> str | None:
        key = identity(text)
        if key in self._meanings:
            return self._meanings[key]
        # A language's endings fit only its own words: in Spanish, James is no plural of jam.
        translated = (form for form in forms(key, self._endings) if form in self._translations)
        variants = (*translated, *forms(key, ENGLISH))
        return next((self._meanings[form] for form in variants if form in self._meanings), None)

    def _read(self, path: Path) -> None:
        companions = []  # they may be defined further down, so they are looked up last
        try:
            for number, line in lines(path):
                match statement := parse(line):
                    case Definition():
                        name = self._define(statement)
                        companions += [(number, name, word) for word in statement.companions]
                    case Renaming():
                        self._renamed[self._rename(statement)] = path, number
                    case Blocking():
                        self.blocked |= {self._find(word) or identity(word) for word in statement.words}
                    case Plurals():
                        self._endings += [("", identity(ending)) for ending in statement.endings]
            for number, name, word in companions:  # noqa: B007
                blob = self._blobs[name]
                self._blobs[name] = blob._replace(companions=(*blob.companions, self._existing(word)))
        except ValueError as error:
            raise TaggerError(f"{path}, line {number}: {error}") from None

    def _define(self, line: Definition) -> str:
        parent = None
        for word in line.parents:
            parent = self._place(self._find(word) or identity(word), word, parent)
        if parent and len(self.ancestors(parent)) + 2 > DEEPEST:
            raise ValueError(f"the hierarchy has at most {DEEPEST} levels")
        name = identity(line.word)
        if (known := self._meanings.get(name)) and identity(self._labels[known]) == name:
            name = known  # a label stands for its word, while a synonym becomes a word of its own
        self._place(name, line.word, parent, line.description)
        if line.mark:
            self._blobs[name] = self._blobs[name]._replace(mark=line.mark)
        for synonym in line.synonyms:
            if (other := self._meanings.get(identity(synonym), name)) != name and identity(synonym) in (
                other,
                identity(self._labels[other]),
            ):
                raise ValueError(f"{synonym!r} is a word already, so it can't be a synonym of {line.word!r}")
            self._spell(name, synonym)
        return name

    def _place(self, name: str, word: str, parent: str | None, description: str = "") -> str:
        """Add a word, or give a known one another parent or description."""
        if old := self._blobs.get(name):
            if parent and parent != old.parent and name in (parent, *self.ancestors(parent)):
                raise ValueError(f"{word!r} would stand under itself")
            if parent or description:
                self._blobs[name] = old._replace(parent=parent or old.parent, text=description or old.text)
        else:
            self._blobs[name] = Blob(name, parent, description or name.strip("()"))
            if not self._blobs[name].hidden:
                self._labels[name] = word
                self._spell(name, word)
        return name

    def _existing(self, word: str) -> str:
        if name := word if word in self else self._find(word):
            return name
        raise ValueError(f"{word!r} is not in the vocabulary")

    def _rename(self, line: Renaming) -> str:
        name = self._existing(line.word)
        self._labels[name] = line.label
        for spelling in (*line.synonyms, line.label):
            self._spell(name, spelling)
            self._translations.add(identity(spelling))
        return name

    def _spell(self, name: str, spelling: str) -> None:
        key = identity(spelling)
        self._meanings[key] = name
        self._spellings.setdefault(name, []).append(key)

    def _check_labels(self) -> None:
        """A label in a file must lead back to one name. Only a renaming can break that."""
        if not self._renamed:
            return
        owners: dict[str, str] = {}
        for name, label in self._labels.items():
            if (other := owners.setdefault(identity(label), name)) != name:
                path, number = self._renamed[self._meanings[identity(label)]]
                raise TaggerError(
                    f"{path}, line {number}: {other!r} and {name!r} can't both be called {label!r}"
                )
        self._meanings.update(owners)


def _language_files(language: str, own: Path | None) -> list[Path]:
    """The shipped file of a language, then the owner's, which adds to it."""
    files = _text_files(LANGUAGES) + (_text_files(own) if own and is_present(own) else [])
    chosen = [path for path in files if path.stem.lower() == language.lower()]
    if not chosen and language.lower() != "en":
        known = ", ".join(sorted({"en", *(path.stem for path in files)}))
        hint = f", or write {own / f'{language}.txt'}" if own else ""
        raise TaggerError(f"unknown language {language!r}: choose one of {known}{hint}")
    return chosen


def _text_files(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.match("*.txt"))
    except OSError as error:  # `glob` would take a folder that it can't list for an empty one
        raise read_error(folder, error) from None
