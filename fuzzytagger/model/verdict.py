"""What a training made of a word, as the owner is told it."""

from enum import Enum


class Verdict(Enum):
    LEARNED = "learned"
    LOOK_ALIKES = "its examples are one burst, so only near-identical photos get it"
    WITHHELD = "removed from photos that look like those you corrected"
    WITHHELD_FROM_LOOK_ALIKES = "removed only from near-duplicates of the photos you corrected"
    MOSTLY_WRONG = "you removed it from nearly all its photos, so no other gets it"
    TOO_FEW = "too few examples; add it to about five photos"
    UNPREDICTABLE = "its photos have too little in common"
    NO_BETTER = "what was learned did no better on held-out examples"
    TOO_MANY = "there are too many other words with more examples"
    PERSON = "it seems to name a person, and we can't tell people apart"
    OTHER_MEANING = "we have this word for something else; `tagger teach` gives it your meaning"
    BLOCKED = "it is blocked; `tagger unblock` lifts that"

    @property
    def used(self) -> bool:
        """Whether the training changes which photos get the word."""
        withheld = Verdict.WITHHELD, Verdict.WITHHELD_FROM_LOOK_ALIKES, Verdict.MOSTLY_WRONG
        return self in (Verdict.LEARNED, Verdict.LOOK_ALIKES, *withheld)
