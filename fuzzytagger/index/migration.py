"""Documents of the index's first format, which kept a photo's words in parallel lists."""

from collections.abc import Iterator, Mapping
from typing import Any

from fuzzytagger.index import documents
from fuzzytagger.index.entry import Entry
from fuzzytagger.keywords import plan
from fuzzytagger.keywords.contents import FILE, LONG_SIDECAR, TREE, TREES, Record
from fuzzytagger.keywords.lexicon import Lexicon, name_of
from fuzzytagger.keywords.photo_words import Mode, PhotoWords
from fuzzytagger.keywords.replica import EMPTY, Replica, SeenPlace, marked_key, ordered
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Source, Status, Word

OLD_NAMES = {
    *("owner", "taught", "people", "private", "rejected", "predicted", "seen", "written", "former"),
    *("unheard", "pending", "undone", "foreign"),
}
TIME_STEP = 2  # seconds. It did not count its writes, so an undo takes back the shift of one


def is_old(document: Mapping[str, Any]) -> bool:
    """A document without any of these is the same in both formats."""
    return not OLD_NAMES.isdisjoint(document)


def migrated(id: int, document: Mapping[str, Any], lexicon: Lexicon) -> Entry:
    old = _OldEntry(document, lexicon)
    entry = documents.to_entry(id, {name: value for name, value in document.items() if name not in OLD_NAMES})
    words = old.photo_words()
    in_tree = {identity(name) for name in entry._replace(keywords=words).people}
    if old.lost_a_path() and entry.stamp:
        entry = entry._replace(stamp=f"{entry.stamp}0")  # another change time has the photo read again
    return entry._replace(
        keywords=words,
        faces=tuple(name for name in document.get("people", ()) if identity(name) not in in_tree),
        time_shift=TIME_STEP if words.place(FILE).record else 0,
    )


class _OldEntry:
    """`seen` lists the words of each field: after `*` if they stood under our root, else after `-`."""

    def __init__(self, document: Mapping[str, Any], lexicon: Lexicon) -> None:
        self._document, self._lexicon = document, lexicon
        self._seen: dict[str, list[str]] = document.get("seen", {})
        self._pending = bool(document.get("pending"))
        self._paths = {identity(path[-1]): tuple(path) for path in document.get("owner", ())}
        self._written = {identity(text): text for text in document.get("written", ())}
        self._taught, self._private = self._identities("taught"), self._identities("private")
        self._recorded = {
            word for key, words in self._seen.items() if key.endswith("/record") for word in words
        }
        self._standing = {word[1:] for key, words in self._fields() for word in words}

    def photo_words(self) -> PhotoWords:
        words = [*self._owner(), *self._rejected(), *self._predicted()]
        taken = {word.leaf for word in words}
        former = {identity(text): text for text in self._document.get("former", ())} | self._written
        words += sorted(Word((t,), Status.FORMER, Source.MODEL) for w, t in former.items() if w not in taken)
        names = dict.fromkeys([FILE, *(key.partition("/")[0] for key in self._seen)])
        places = {name: self._place(name) for name in names} if "fingerprint" in self._document else {}
        photo = PhotoWords(tuple(words), places, self._mode())
        has_sidecar_record = any(place.record for name, place in places.items() if name != FILE)
        is_left_out = not photo.place(FILE).record or (plan.is_behind(photo, FILE) and not self._pending)
        return photo._replace(sidecar_only=has_sidecar_record and is_left_out)

    def lost_a_path(self) -> bool:
        """Of two paths that end in one word, it kept only one."""
        trees = (words for key, words in self._fields() if key.partition("/")[2] in TREES)
        return any(len(words) > len(set(words)) for words in trees)

    def _identities(self, name: str) -> set[str]:
        return set(map(identity, self._document.get(name, ())))

    def _fields(self) -> Iterator[tuple[str, list[str]]]:
        return ((key, words) for key, words in self._seen.items() if not key.endswith("/record"))

    def _mode(self) -> Mode:
        if not self._document.get("undone"):
            return Mode.FOREIGN if self._document.get("foreign") else Mode.TAGGED
        is_added_to = bool(self._recorded or self._taught - self._standing) and not self._written
        return Mode.OWNER_ONLY if is_added_to else Mode.UNDONE

    def _owner(self) -> Iterator[Word]:
        """A word that was added in another program stands in the file, but not in our record."""
        for leaf, path in self._paths.items():
            is_ours_to_write = leaf in self._recorded or (self._pending and leaf not in self._private)
            taught_by = Source.COMMAND if is_ours_to_write else Source.PROGRAM
            source = taught_by if leaf in self._taught else Source.FILE
            yield Word(path, Status.OWNER, source, private=leaf in self._private)

    def _rejected(self) -> Iterator[Word]:
        ours = {*self._written, *self._identities("former")}
        for text in self._document.get("rejected", ()):
            name = text if name_of(text, self._lexicon) in self._lexicon else ""
            spelled = text if identity(text) in self._standing else self._lexicon.label(text)
            leaf = identity(spelled)
            source = Source.COMMAND if self._pending else Source.PROGRAM
            was_erased = not name and leaf not in ours
            yield Word((spelled,), Status.REJECTED, source, name, 0.0, leaf in self._private, was_erased)

    def _predicted(self) -> Iterator[Word]:
        for name, degree in self._document.get("predicted", {}).items():
            yield Word(self._lexicon.path(name), Status.PREDICTED, Source.MODEL, name, degree)

    def _place(self, name: str) -> SeenPlace:
        prefix = f"{name}/"
        fields = {key.removeprefix(prefix): words for key, words in self._fields() if key.startswith(prefix)}
        if name == FILE:
            fields.setdefault(TREE, [])
        replicas = {field: self._replica(field, words) for field, words in fields.items()}
        # It did not note whose a sidecar was. This only counts if the sidecar turns out to be darktable's.
        darktable = name == LONG_SIDECAR
        record = self._record(self._seen.get(f"{name}/record"))
        return SeenPlace({f: r for f, r in replicas.items() if r != EMPTY}, record, darktable=darktable)

    def _replica(self, field: str, words: list[str]) -> Replica:
        plain = [word[1:] for word in words if word[0] == "-" and word[1:] != "auto tags"]
        ours = {leaf for leaf in plain if leaf in self._written and leaf not in self._paths}
        others = [leaf for leaf in plain if leaf not in ours]
        unsynced = [leaf for leaf in others if leaf in self._taught and leaf in self._recorded]
        if field == TREE:
            unheard = [change[1:] for change in self._document.get("unheard", ())]
            unsynced += [*unheard, *map(marked_key, unheard)]
        marked = (word[1:] for word in words if word[0] == "*")
        return Replica(ordered(marked), ordered(ours), tuple(sorted(others)), ordered(unsynced))

    def _record(self, listed: list[str] | None) -> Record | None:
        """It kept only which words a record listed, and not under which heading."""
        if listed is None:
            return None
        taught = [word for word in listed if word in self._paths]
        rejected = self._identities("rejected")
        marked = {word[1:] for _, words in self._fields() for word in words if word[0] == "*"}
        predicted = [
            w for w in listed if w not in taught and w not in rejected and w in {*self._written, *marked}
        ]
        return Record(
            library="",
            predicted=tuple(self._written.get(word, word) for word in predicted),
            rejected=tuple(word for word in listed if word not in taught and word not in predicted),
            taught=tuple(taught),
        )
