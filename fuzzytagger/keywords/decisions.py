"""What the owner has decided of words themselves, and not of any one photo."""

from dataclasses import dataclass, field
from typing import Any

# By section and key, each value before and after. None stands for no value.
Difference = dict[str, dict[str, list[Any]]]


@dataclass(frozen=True)
class Decisions:
    # The words of imported lists, by their keys.
    listed: dict[str, str] = field(default_factory=dict)  # the spelling of the last level
    synonyms: dict[str, list[str]] = field(default_factory=dict)
    categories: dict[str, bool] = field(default_factory=dict)  # they only group other words

    # The words that we give, by their names.
    labels: dict[str, str] = field(default_factory=dict)
    parents: dict[str, list[str]] = field(default_factory=dict)  # a name or "", and then the owner's levels
    merged: dict[str, str] = field(default_factory=dict)  # the word that is given in its place
    blocked: dict[str, bool] = field(default_factory=dict)  # false overrules vocabulary.txt
    namesakes: dict[str, bool] = field(default_factory=dict)  # true while the owner's own word is learned
    trained: dict[str, str] = field(default_factory=dict)  # by `trained_key`: a learned word's new spelling

    # The last entry of the journal after which the predictions of every photo had to be chosen again.
    revision: int = 0

    def difference_to(self, other: "Decisions") -> Difference:
        return {
            section: {
                key: [values.get(key), new.get(key)]
                for key in (*values, *new)
                if values.get(key) != new.get(key)
            }
            for section, values in self._sections.items()
            if (new := other._sections[section]) != values
        }

    def can_take(self, difference: Difference) -> bool:
        """Whether all that a difference changes is still as it was before."""
        sections = self._sections
        return all(
            sections[section].get(key) == before
            for section, values in difference.items()
            for key, (before, _) in values.items()
        )

    def after(self, difference: Difference) -> "Decisions":
        sections = self._sections
        for section, values in difference.items():
            changed = sections[section] | {key: after for key, (_, after) in values.items()}
            sections[section] = {key: value for key, value in changed.items() if value is not None}
        return Decisions(**sections, revision=self.revision)

    def spellings_in(self, model_version: str) -> dict[str, str]:
        """By the names that a trained model knows them by, its words that have been renamed since."""
        start = trained_key(model_version, "")
        return {key.removeprefix(start): text for key, text in self.trained.items() if key.startswith(start)}

    @property
    def _sections(self) -> dict[str, dict[str, Any]]:
        return {name: values for name, values in vars(self).items() if isinstance(values, dict)}


def trained_key(model_version: str, name: str) -> str:
    return f"{model_version}|{name}"


def reverse(difference: Difference) -> Difference:
    return {
        section: {key: pair[::-1] for key, pair in values.items()} for section, values in difference.items()
    }
