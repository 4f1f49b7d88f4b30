"""Draw the outlines of words in their best test photos, to be judged by eye.

python -m benchmarks.outlines [FILE]
"""

import sys
import time
from tempfile import gettempdir

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.support import DATA, described
from calibration import labels
from fuzzytagger.model.day_one import DayOne
from fuzzytagger.model.outline import outline
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.siglip.features import Siglip

WORDS = [
    *("cat", "sheep", "bird", "car", "train", "bicycle", "snowboard"),
    *("pizza", "wine glass", "phone", "bed", "clock", "water", "tree"),
]
TARGET = f"{gettempdir()}/outlines.jpg"
EACH, COLUMNS, SIZE = 3, 6, (250, 190)


def main(target=TARGET):
    model = DayOne(Vocabulary.load(), Siglip())
    photos = list(labels.coco("labels", "test", model.vocabulary)[1])
    best = np.argsort(-model.confidences(described(photos)), axis=0)[:EACH]
    pairs = [(word, photos[row]) for word in WORDS for row in best[:, model.words.index(word)]]
    sheet, start = Image.new("RGB", (COLUMNS * SIZE[0], len(pairs) // COLUMNS * SIZE[1])), time.perf_counter()
    for number, (word, photo) in enumerate(pairs):
        image = decode(DATA / photo, 2 * model.features.size)
        inside = outline(model, model.features.survey(image), word)
        shade = Image.fromarray(np.where(inside, 255, 90).astype(np.uint8)).resize(
            SIZE, Image.Resampling.NEAREST
        )
        tile = Image.composite(image.resize(SIZE), Image.new("RGB", SIZE, "navy"), shade)
        ImageDraw.Draw(tile).text((3, 3), word, "yellow", ImageFont.load_default(16))
        sheet.paste(tile, (number % COLUMNS * SIZE[0], number // COLUMNS * SIZE[1]))
    sheet.save(target)
    print(f"{target}: {len(pairs)} outlines, at {(time.perf_counter() - start) / len(pairs):.2f} s each")


if __name__ == "__main__":
    main(*sys.argv[1:])
