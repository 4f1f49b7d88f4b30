"""Whatever happens to a photo, in whatever order, no guess costs the owner a word or leaks one."""

from copy import deepcopy
from itertools import count

from hypothesis import assume, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from fuzzytagger.keywords import changes, plan
from fuzzytagger.keywords.contents import IPTC, SUBJECT, TREE
from fuzzytagger.keywords.paths import branches_of, key_of, levels_of, without_levels
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.rename import Rename
from fuzzytagger.keywords.renaming import Move, moved
from fuzzytagger.keywords.spelling import identity
from fuzzytagger.keywords.word import Status
from tests.keywords.simulation import LEXICON, PREDICTABLE, File, Photo

NAMES = ["Anna", "Ben", "Cleo"]
words = st.sampled_from([*NAMES, "cat"])
predictions = st.sets(st.sampled_from(PREDICTABLE))


class PhotoInUse(RuleBasedStateMachine):
    """`given` and `erased` are what the owner meant. Every step ends with the daemon's sync."""

    @initialize(
        found=st.sets(st.sampled_from(NAMES)), field=st.sampled_from([SUBJECT, IPTC]), seen=predictions
    )
    def first_tagging(self, found, field, seen):
        file = File({field: sorted(found)})
        if field == SUBJECT and found:
            file.saved_by("camera")
        self.backups, self.catalogue = [deepcopy(file)], None
        self.given, self.typed, self.erased = set(found), set(found), set()
        self.photo = Photo(file, seen)

    def gives(self, word):
        self.given.add(word)
        self.typed.add(word)
        self.erased.discard(word)

    def erases(self, word):
        self.given.discard(word)
        self.erased.add(word)

    @rule(word=words)
    def add(self, word):
        self.gives(word)
        self.photo.sync(lambda photo: changes.add(photo, word, LEXICON))
        assert self.photo.file.holds(word)

    @rule(word=words)
    def remove(self, word):
        self.erases(word)
        self.photo.sync(lambda photo: changes.remove(photo, word, LEXICON))

    @rule(word=st.sampled_from(NAMES))
    def type_in_an_editor(self, word):
        if not (file := self.photo.file).holds(word):
            self.gives(word)
            file.texts.setdefault(SUBJECT, []).append(word)
            file.saved_by("editor")
            self.photo.sync()
            assert word in self.photo.having(Status.OWNER)

    @rule(word=st.sampled_from(NAMES))
    def delete_in_an_editor(self, word):
        if word in (file := self.photo.file).texts.get(SUBJECT, ()):
            self.given.discard(word)
            file.texts[SUBJECT].remove(word)
            file.saved_by("editor")
            self.photo.sync()
            assert word not in self.photo.having(Status.OWNER)
            if word in self.photo.having(Status.REJECTED) and not self.photo.words.undone:
                self.erases(word)

    @rule(seen=predictions)
    def retrain(self, seen):
        self.photo.seen_by_model = seen
        self.photo.sync()

    # One or two of our words that a program copies without our mark can't be told from typed ones.
    @precondition(lambda self: self.photo.file.record or not any(map(self.photo.file.holds, PREDICTABLE)))
    @rule()
    def import_into_a_catalogue(self):
        texts = self.photo.file.texts
        tree = texts.get(TREE, [])
        flat = [text for name in (SUBJECT, IPTC) for text in texts.get(name, ())]
        leaves = {path.split("|")[-1] for path in tree}
        self.catalogue = [*tree, *(text for text in dict.fromkeys(flat) if text not in leaves)]

    @precondition(lambda self: self.catalogue is not None)
    @rule()
    def save_from_the_catalogue(self):
        file = self.photo.file
        file.texts |= {TREE: list(self.catalogue), SUBJECT: [path.split("|")[-1] for path in self.catalogue]}
        file.saved_by("catalogue", with_a_rating=True)
        self.photo.sync()

    @rule()
    def back_up(self):
        self.backups.append(deepcopy(self.photo.file))

    @rule(data=st.data())
    def restore(self, data):
        backup, file = data.draw(st.sampled_from(self.backups)), self.photo.file
        # With the same record, or none, it is just what a save by its program would have made.
        if backup.record != file.record:
            self.photo.file = deepcopy(backup)
            self.photo.sync()

    @precondition(lambda self: self.photo.file.record)
    @rule(keeping_exif=st.booleans())
    def strip(self, keeping_exif):
        self.photo.file.strip(keeping_exif=keeping_exif)
        before = deepcopy(self.photo.file)
        self.photo.sync()
        assert not [
            word for word in (*NAMES, *PREDICTABLE) if self.photo.file.holds(word) and not before.holds(word)
        ]

    @rule(stripped=st.booleans(), keeping_exif=st.booleans())
    def copy(self, stripped, keeping_exif):
        file = deepcopy(self.photo.file)
        if stripped:
            file.strip(keeping_exif=keeping_exif)
        held = {word for word in self.typed if file.holds(word)}
        copy = Photo(file, self.photo.seen_by_model, original=self.photo)
        assert copy.having(Status.OWNER, Status.UNSURE) <= held
        assert not [word for word in set(NAMES) - held if file.spells(word)]

    @rule()
    def undo(self):
        self.photo.sync(changes.undo)
        assert not self.photo.file.record
        assert {word for word in PREDICTABLE if self.photo.file.holds(word)} <= self.typed

    @rule()
    def tag(self):
        self.photo.sync(changes.resume)
        assert all(map(self.photo.file.holds, self.photo.having(Status.PREDICTED)))

    @invariant()
    def an_owners_word_is_never_lost_unasked(self):
        assert self.given <= self.photo.having(Status.OWNER, Status.UNSURE)

    @invariant()
    def an_erased_word_never_returns(self):
        assert not self.erased & self.photo.having(Status.OWNER, Status.PREDICTED)
        assert self.photo.words.undone or not any(map(self.photo.file.spells, self.erased))

    @invariant()
    def a_prediction_never_becomes_an_example(self):
        assert self.photo.having(Status.OWNER) <= self.typed

    @invariant()
    def a_second_sync_changes_nothing(self):
        before = self.photo.words, deepcopy(self.photo.file)
        assert self.photo.words.mode is Mode.STRIPPED or not plan.is_pending(self.photo.words)
        self.photo.sync()
        assert (self.photo.words, self.photo.file) == before


TestPhotoInUse = PhotoInUse.TestCase
TestPhotoInUse.settings = settings(max_examples=300, stateful_step_count=20)


class PhotoBeingRenamed(RuleBasedStateMachine):
    """`meant` are the owner's keywords. A new word is never one that was used before."""

    @initialize(
        paths=st.sets(st.sampled_from(["Anna", "People|Ben", "People|Kin|Cleo", "Boats|Cleo"]), min_size=1),
        lists_levels=st.booleans(),
        seen=predictions,
    )
    def first_tagging(self, paths, lists_levels, seen):
        self.meant, self.new_words = set(map(levels_of, paths)), (f"Word{n}" for n in count())
        flat = sorted({level for path in self.meant for level in path[0 if lists_levels else -1 :]})
        self.photo = Photo(File({TREE: sorted(paths), SUBJECT: flat, IPTC: flat}), seen)
        self.backups = [deepcopy(self.photo.file)]

    @rule(data=st.data(), how=st.sampled_from(["respell", "case", "move", "merge"]), is_online=st.booleans())
    def rename(self, data, how, is_online):
        places = sorted({branch for path in self.meant for branch in branches_of(path)})
        old, other = data.draw(st.sampled_from(places)), data.draw(st.sampled_from(places))
        new = {
            "respell": (*old[:-1], next(self.new_words)),
            "case": (*old[:-1], old[-1].swapcase()),
            "move": (next(self.new_words), old[-1]),
            "merge": other,
        }[how]
        assume(new[: len(old)] != old)
        meant = {moved(path, [Move(old, new)]) or path for path in self.meant}
        assume(len(without_levels(list(meant))) == len(meant) == len(set(map(key_of, meant))))
        replacement = Rename([Move(old, new)], None, LEXICON).on(self.photo.words)
        self.photo.words, self.meant = changes.rename(self.photo.words, *replacement), meant
        if is_online:
            self.photo.sync()

    @rule()
    def come_back(self):
        self.photo.sync()
        self.backups.append(deepcopy(self.photo.file))
        flat = {text for text in self.photo.file.texts[SUBJECT] if text not in PREDICTABLE}
        tree = {text for text in self.photo.file.texts[TREE] if not text.startswith("Auto tags|")}
        assert set(map(levels_of, tree)) == self.meant
        assert {identity(path[-1]) for path in self.meant} <= set(map(identity, flat))
        assert set(map(identity, flat)) <= {identity(level) for path in self.meant for level in path}
        assert not plan.is_pending(self.photo.words)

    @rule(data=st.data())
    def restore(self, data):
        self.photo.sync()
        self.photo.file = deepcopy(data.draw(st.sampled_from(self.backups)))
        self.come_back()

    @invariant()
    def the_owner_has_just_the_renamed_words(self):
        assert set(without_levels([word.path for word in self.photo.words.owner])) == self.meant
        assert not self.photo.words.rejected


TestPhotoBeingRenamed = PhotoBeingRenamed.TestCase
TestPhotoBeingRenamed.settings = settings(max_examples=200, stateful_step_count=8)
