"""What a photo's files say of it, besides its keywords and its date."""

from typing import NamedTuple

from fuzzytagger.geography.area import Area


class Facts(NamedTuple):
    title: str = ""
    caption: str = ""
    other_texts: tuple[str, ...] = ()  # further titles and captions, such as a headline or a translation
    place_fields: tuple[str, ...] = ()  # the place names that a person or a program wrote, narrowest first
    position: tuple[float, float] | None = None  # degrees north and east
    areas: tuple[Area, ...] = ()  # those that the position lies in, widest first
    camera: str = ""
    lens: str = ""
    rating: int = 0  # 1 to 5 stars, or -1 for a reject

    @property
    def place(self) -> tuple[str, ...]:
        """The names to show, narrowest first."""
        return tuple(dict.fromkeys((*self.place_fields, *(area.name for area in reversed(self.areas)))))


NO_FACTS = Facts()
