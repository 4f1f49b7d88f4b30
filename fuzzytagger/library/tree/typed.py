"""A word or a path, as the owner has typed it."""

from typing import NamedTuple

from fuzzytagger.keywords.paths import Keyword, is_marked, key_of, levels_of
from fuzzytagger.keywords.spelling import fold


class Typed(NamedTuple):
    path: Keyword
    from_top: bool = False  # it starts with a bar, as in `|Cornwall`
    is_ours: bool = False  # it starts with our root, which `path` leaves out

    @classmethod
    def of(cls, text: str) -> "Typed":
        path = levels_of(text) or ("",)
        return cls(path[1:], True, True) if is_marked(path) else cls(path, text.lstrip().startswith("|"))

    @property
    def is_bare(self) -> bool:
        return len(self.path) == 1 and not self.from_top

    @property
    def text(self) -> str:
        return "|".join(self.path)

    def among(self, keys: list[str], *, loosely: bool = False) -> list[str]:
        """The places that it may mean. A path that starts at the top of the tree means only that place.

        Only a search takes it `loosely`, which is without regard to accents.
        """
        key = key_of(self.path)
        if key in keys and not self.is_bare:
            return [key]
        form = fold if loosely else str
        if self.from_top:
            return [each for each in keys if form(each) == form(key)]
        return [each for each in keys if form(f"|{each}").endswith(form(f"|{key}"))]
