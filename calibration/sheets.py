"""Contact sheets, on which to judge words that have no answer yet.

python -m calibration.sheets fitting FOLDER WORD...  twenty photos for each word, from low scores to high
python -m calibration.sheets test FOLDER             that file's photos, with the words that they may be given

Enter the answers in the file of that name. A word is right if the thing is recognisably there, however small,
or if it fairly describes the picture. A toy, statue, picture or name of a thing is not the thing. No sheet
shows a score.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.day_one import keywords
from benchmarks.support import DATA, described
from calibration import labels
from fuzzytagger.model.day_one import DayOne
from fuzzytagger.model.vocabulary.vocabulary import Vocabulary
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.siglip.features import Siglip

COLUMNS, ROWS, SIDE, LARGE, CAPTION = 5, 4, 300, 420, 26
LOWEST, HIGHEST = 0.006, 0.1  # the scores between which words turn from mostly wrong to mostly right


def worth_judging(scores, count, chance):
    """Rows that are spread evenly over the logarithm of one word's scores, in a random order."""
    ranked = np.argsort(-scores, kind="stable")
    lowest = min(max(LOWEST, np.quantile(scores, 0.3)), scores[ranked[count - 1]])
    chosen = []
    for target in np.geomspace(min(HIGHEST, scores.max()), lowest, count):
        chosen.append(
            min((row for row in ranked if row not in chosen), key=lambda r: abs(scores[r] - target))
        )
    return chance.permutation(chosen).tolist()


def draw(pairs, folder):
    """Draw pairs of a word and a photo as 000.jpg and so on, and list them in key.tsv."""
    folder.mkdir(parents=True)
    size, font, key = COLUMNS * ROWS, ImageFont.load_default(20), []
    for number, start in enumerate(range(0, len(pairs), size)):
        sheet = Image.new("RGB", (COLUMNS * (SIDE + 4), ROWS * (SIDE + CAPTION)), "white")
        for place, (word, photo) in enumerate(pairs[start : start + size]):
            _paste(sheet, photo, f"{place + 1}. {word}", place % COLUMNS, place // COLUMNS, SIDE, font)
            key.append(f"{number:03}\t{place + 1}\t{word}\t{photo}\n")
        sheet.save(folder / f"{number:03}.jpg", quality=90)
    (folder / "key.tsv").write_text("".join(key), encoding="utf-8")


def draw_photos(words_of, folder):
    """Draw photos six to a sheet, with their words in words.txt, and list the pairs in key.tsv."""
    folder.mkdir(parents=True)
    photos, font, key, lists = list(words_of), ImageFont.load_default(20), [], []
    for number, start in enumerate(range(0, len(photos), 6)):
        sheet = Image.new("RGB", (3 * (LARGE + 4), 2 * (LARGE + CAPTION)), "white")
        for place, photo in enumerate(photos[start : start + 6]):
            _paste(sheet, photo, f"{place + 1}", place % 3, place // 3, LARGE, font)
            lists.append(f"{number:03} {place + 1}: {', '.join(words_of[photo])}\n")
            key += [f"{number:03}\t{place + 1}\t{word}\t{photo}\n" for word in words_of[photo]]
        sheet.save(folder / f"{number:03}.jpg", quality=90)
    (folder / "words.txt").write_text("".join(lists), encoding="utf-8")
    (folder / "key.tsv").write_text("".join(key), encoding="utf-8")


def _paste(sheet, photo, caption, column, row, side, font):
    image, x, y = decode(DATA / photo, side), column * (side + 4), row * (side + CAPTION)
    sheet.paste(ImageOps.contain(image, (side, side)), (x, y + CAPTION))
    ImageDraw.Draw(sheet).text((x, y + 2), caption, "darkred", font)


def main(name, folder, *words):
    model, judged = DayOne(Vocabulary.load(), Siglip()), labels.read(name)
    photos = sorted({photo for photo, _ in judged})
    if words:
        scores, chance = model.scores(described(photos)), np.random.default_rng(0)
        rows = {word: worth_judging(scores[:, model.words.index(word)], 20, chance) for word in words}
        draw([(w, photos[r]) for w in words for r in rows[w] if (photos[r], w) not in judged], Path(folder))
    else:
        given = zip(photos, keywords(model, described(photos), "more"), strict=True)
        new = {photo: sorted(word for word in own if (photo, word) not in judged) for photo, own in given}
        draw_photos({photo: own for photo, own in new.items() if own}, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
