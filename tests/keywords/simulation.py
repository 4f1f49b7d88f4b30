"""A photo's file in memory, and a library of that photo, so that the rules can be tried very often."""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

from fuzzytagger.keywords import changes, plan
from fuzzytagger.keywords.contents import FILE, IPTC, SUBJECT, TREE, XP, Contents, Field, Record, Signature
from fuzzytagger.keywords.photo_words import Mode
from fuzzytagger.keywords.reconcile import first_sight, reconcile
from fuzzytagger.keywords.renaming import Renamer
from fuzzytagger.keywords.word import Source, Status, Word
from fuzzytagger.keywords.writes import edit_for, having_written
from fuzzytagger.metadata import fields, record
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

PREDICTABLE = ["cat", "dog", "sofa", "lamp", "rug"]
LEXICON = Vocabulary.flat(PREDICTABLE)
KINDS = {kind.name: kind for kind in fields.KINDS}
SAVES = count()


@dataclass
class File:
    texts: dict = field(default_factory=dict)  # by field
    record: Record | None = None
    signature: Signature = field(default_factory=Signature)

    def contents(self):
        found = (
            Field(FILE, name, tuple(map(KINDS[name].parse, texts))) for name, texts in self.texts.items()
        )
        records = {FILE: self.record} if self.record else {}
        return Contents(
            fields=tuple(f for f in found if f.keywords), records=records, signatures={FILE: self.signature}
        )

    def spells(self, word):
        listed = [*self.record.predicted, *self.record.rejected, *self.record.taught] if self.record else []
        return self.holds(word) or (word in listed and word not in LEXICON)

    def holds(self, word):
        return any(text.split("|")[-1] == word for texts in self.texts.values() for text in texts)

    def saved_by(self, program, *, with_a_rating=False):
        number = str(next(SAVES))
        self.signature = Signature(
            program, number, number if with_a_rating else self.signature.other_properties
        )

    def write(self, edit):
        before, edit = deepcopy(self), edit.public()
        names = {name for name, texts in self.texts.items() if texts} | (
            set() if edit.is_silent else {SUBJECT, TREE, XP}
        )
        renamer = Renamer(
            edit.renamings, [each for field in self.contents().fields for each in field.keywords]
        )
        for name in names:
            entries = [(text, KINDS[name].parse(text)) for text in self.texts.get(name, ())]
            entries = fields.renamed(KINDS[name], entries, edit, renamer, lambda _: True)
            self.texts[name] = fields.edited(KINDS[name], entries, edit, lambda _: True)
        new = edit.record and edit.record._replace(fields=tuple(sorted(n for n in names if self.texts[n])))
        if not (new and self.record and record.says_the_same(self.record, new)):
            self.record = new if self.record or not edit.is_silent else None
        if self != before:
            self.saved_by(self.signature.program)

    def strip(self, *, keeping_exif):
        self.texts = {XP: self.texts.get(XP, []), IPTC: self.texts.get(IPTC, [])} if keeping_exif else {}
        self.record, self.signature = None, Signature()


class Photo:
    """The sync step, without the index."""

    def __init__(self, file, seen_by_model, original=None):
        self.file, self.seen_by_model = file, seen_by_model
        self.words = first_sight(file.contents(), LEXICON, "library", original and original.words)
        self._finish()

    def sync(self, change=lambda words: words):
        self.words = change(reconcile(self.words, self.file.contents(), LEXICON, "library"))
        self._finish()

    def having(self, *statuses):
        return {word.text for word in self.words.words if word.status in statuses}

    def _finish(self):
        taken = self.having(Status.OWNER, Status.UNSURE, Status.REJECTED)
        names = [] if self.words.undone else sorted(set(self.seen_by_model) - taken)
        self.words = changes.predict(
            self.words, [Word((n,), Status.PREDICTED, Source.MODEL, n, 0.9) for n in names]
        )
        is_due = plan.is_pending if self.words.mode is Mode.TAGGED else plan.lacks_a_correction
        if is_due(self.words):
            self.file.write(edit_for(self.words, self.file.contents(), "library", "pixels"))
            self.words = having_written(self.words, self.file.contents())
