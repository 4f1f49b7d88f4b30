"""What a training made of a word, as the owner is told it."""

from enum import Enum


class Verdict(Enum):
    LEARNED = "learned"
    LOOK_ALIKES = "its examples are one burst, so only near-identical photos get it"
    WITHHELD = "photos like those that you took it from lose it"
    TOO_FEW = "too few examples; add it to about five photos"
    UNPREDICTABLE = "its photos have too little in common"
    ONE_OCCASION = "it came with the files, and does not hold across days or folders"
    DATE = "it came with the files, and names a year"
    NO_BETTER = "what was learned did no better on held-out examples"
    TOO_MANY = "there are too many other words with more examples"
    PERSON = "people's names are never predicted"
    BLOCKED = "it is blocked in your vocabulary"

    @property
    def used(self) -> bool:
        return self in (Verdict.LEARNED, Verdict.LOOK_ALIKES, Verdict.WITHHELD)
