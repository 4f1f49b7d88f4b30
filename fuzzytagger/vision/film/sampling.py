"""Choosing the frames that stand for a film."""

from collections.abc import Iterator
from itertools import islice
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from fuzzytagger.formats import Format
from fuzzytagger.vision.film.errors import UnusableFilm
from fuzzytagger.vision.film.picture import upright_picture
from fuzzytagger.vision.film.reader import Reader, Stretch, open_film

MIN_FRAMES, MAX_FRAMES = 3, 6  # between these, a film gets one for each second
GLANCE_SIDE = 32
BLACK = 24  # of 255: no part of a black frame is brighter
SAME = 10  # of 255: no part of a frame differs by more from one that it repeats


def sample_frames(file: IO[bytes], format: Format, size: int) -> Iterator[tuple[float, Image.Image]]:
    """At least one frame, each with its time in seconds. They are decoded as they are asked for."""
    with open_film(file, format) as reader:
        count = min(max(round(reader.duration), MIN_FRAMES), MAX_FRAMES)
        yield from islice(_distinct_frames(reader, Stretch(0, reader.duration).split(count), size), count)


def _distinct_frames(
    reader: Reader, stretches: list[Stretch], size: int
) -> Iterator[tuple[float, Image.Image]]:
    """A stretch whose frame is black is tried again in two halves. A wholly black film gives one frame."""
    seen: list[NDArray[np.int16]] = []
    black = None
    for _ in range(2):
        halves = []
        for stretch, seconds, frame in reader.frames(stretches):
            picture = upright_picture(frame, float(reader.stream.sample_aspect_ratio or 1), size)
            glance = np.asarray(picture.resize((GLANCE_SIDE, GLANCE_SIDE), Image.Resampling.BOX), np.int16)
            if glance.max() <= BLACK:
                black = black or (seconds, picture)
                halves += stretch.split(2)
            elif all(np.abs(glance - other).max() > SAME for other in seen):
                seen.append(glance)
                yield seconds, picture
        stretches = halves
    if not seen:
        if not black:
            raise UnusableFilm("the film has no picture that can be decoded")
        yield black
