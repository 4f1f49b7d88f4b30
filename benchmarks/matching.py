"""How many edits of a photo its sketch recognises, and how many other photos pass for an edit.

The thresholds were chosen on what `python -m benchmarks.matching train` prints. Without an argument it
uses the other photos.
"""

import csv
import io
import sys
from itertools import combinations

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from skimage import data

from benchmarks.support import DATA, seconds, table
from fuzzytagger.vision.decode import decode
from fuzzytagger.vision.siglip.weights import SIDE
from fuzzytagger.vision.sketch import same_picture, sketch

EDITED_PHOTOS = 100
PAIRS = 400  # of each kind, at the most
PEOPLE = {"person", "people", "man", "woman", "girl", "baby", "face"}
# One exposure that a data set holds twice, as judged by a model that looked at both.
DUPLICATES = [{"dog5-02", "dog5-03"}, {"108015", "108041"}]
# The face's share of the first portrait, and the second's share of its side and its tilt in degrees.
REFRAMINGS = {
    "8%, straightened by 5°": (0.08, 1, 5),
    "8%, cropped to 55% a side": (0.08, 0.55, 0),
    "8% of a crop to 75% a side": (0.08 * 0.75**2, 0.75, 0),
    "8% of a crop to 55% a side": (0.08 * 0.55**2, 0.55, 0),
}


def cropped(image, random, width, height):
    """These shares of the image's width and height, from anywhere in it."""
    left, top = random.uniform(0, 1 - width), random.uniform(0, 1 - height)
    return image.crop(tuple(np.array([left, top, left + width, top + height]) * (image.size * 2)))


def cropped_to_aspect(image, random, aspect):
    ratio = (aspect if image.width >= image.height else 1 / aspect) * image.height / image.width
    return cropped(image, random, min(1, ratio), min(1, 1 / ratio))


def straightened(image, random, degrees):
    """Rotated either way, and cropped to the largest frame of the same shape that hides the corners."""
    angle, elongation = np.radians(degrees), max(image.size) / min(image.size)
    margin = (1 - 1 / (np.cos(angle) + elongation * np.sin(angle))) / 2
    rotated = image.rotate(random.choice([-degrees, degrees]), Image.Resampling.BICUBIC)
    return rotated.crop(tuple(np.array([margin, margin, 1 - margin, 1 - margin]) * (image.size * 2)))


def retouched(image, random, area):
    """A round patch with this share of the image's area is cloned from beside it."""
    radius = np.sqrt(area * image.width * image.height / np.pi)
    mask = Image.new("L", image.size)
    ImageDraw.Draw(mask).circle(tuple(random.uniform(0.2, 0.8, 2) * image.size), radius, fill=255)
    return Image.composite(Image.fromarray(np.roll(image, round(2 * radius), axis=1)), image, mask)


def with_gammas(image, gammas):
    return image.point([round(255 * (level / 255) ** gamma) for gamma in gammas for level in range(256)])


def encoded(image, quality=90):
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


EDITS = {
    "JPEG at quality 30": lambda image, _: Image.open(io.BytesIO(encoded(image, 30))),
    "half the size": lambda image, _: ImageOps.scale(image, 0.5),
    "sharpened": lambda image, _: image.filter(ImageFilter.UnsharpMask()),
    "gamma 0.6 or 1.6": lambda image, random: with_gammas(image, [random.choice([0.6, 1.6])] * 3),
    "30% brighter, with clipping": lambda image, _: ImageEnhance.Brightness(image).enhance(1.3),
    "40% more contrast": lambda image, _: ImageEnhance.Contrast(image).enhance(1.4),
    "warmer": lambda image, _: with_gammas(image, [0.8, 1, 1.3]),
    "black and white": lambda image, _: image.convert("L"),
    "black and white, red filter": lambda image, _: image.convert("L", (0.7, 0.3, 0, 0)),
    "mirrored or turned": lambda image, random: image.transpose(Image.Transpose(random.integers(7))),
    "0.3% retouched": lambda image, random: retouched(image, random, 0.003),
    "1% retouched": lambda image, random: retouched(image, random, 0.01),
    "cropped to 90% a side": lambda image, random: cropped(image, random, 0.9, 0.9),
    "cropped to 75% a side": lambda image, random: cropped(image, random, 0.75, 0.75),
    "cropped to 65% a side": lambda image, random: cropped(image, random, 0.65, 0.65),
    "cropped to 55% a side": lambda image, random: cropped(image, random, 0.55, 0.55),
    "cropped to a square": lambda image, random: cropped_to_aspect(image, random, 1),
    "cropped to 16:9": lambda image, random: cropped_to_aspect(image, random, 16 / 9),
    "cropped, mirrored and toned": lambda image, random: ImageOps.mirror(
        with_gammas(cropped(image, random, 0.85, 0.92), [0.7, 0.8, 0.9])
    ),
    "straightened by 2°": lambda image, random: straightened(image, random, 2),
    "straightened by 5°": lambda image, random: straightened(image, random, 5),
    "straightened by 8°": lambda image, random: straightened(image, random, 8),
    "straightened by up to 8° and cropped to 80% a side": lambda image, random: cropped(
        straightened(image, random, random.uniform(1, 8)), random, 0.8, 0.8
    ),
}


def labelled_photos(name, split):
    """Each photo's path, and whether it shows people."""
    with open(DATA / name / "labels.tsv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split]
    return {
        DATA / name / "images" / row["file"]: bool(PEOPLE & {*row["keywords"].split(";")}) for row in rows
    }


def saved_sketch(image, size=SIDE):
    return sketch(decode(encoded(image), size))


def edit_pairs(paths, edit, size):
    random = np.random.default_rng(0)
    for path in paths:
        yield sketch(decode(path, size)), saved_sketch(edit(Image.open(path).convert("RGB"), random), size)


def most_alike(paths):
    """The pairs whose layouts of light and dark correlate best."""
    greys = [np.ravel(decode(path, 16).convert("L").resize((16, 16))) for path in paths]
    correlations = np.triu(np.corrcoef(greys), 1)
    best = np.argsort(-correlations, axis=None)[:PAIRS]
    return [(paths[a], paths[b]) for a, b in zip(*np.unravel_index(best, correlations.shape), strict=True)]


def shots_of_one_subject(split):
    paths = sorted((DATA / "subjects" / "images").glob("*.jpg"))
    subjects = sorted({path.stem.split("-")[0] for path in paths})[split == "test" :: 2]
    shots = [[path for path in paths if path.stem.split("-")[0] == subject] for subject in subjects]
    return [pair for group in shots for pair in combinations(group, 2)]


def portrait_images(split, face_area):
    """Photos that differ only in a face, which covers this share of one photo with the same body in it."""
    faces = data.lfw_subset()[:100][split == "test" :: 2]
    side = np.sqrt(np.pi / 4 * 90 * 110 / face_area)
    left, top = max(0, 225 - side / 2), max(0, 120 - side / 2)
    mask = Image.new("L", (90, 110))
    ImageDraw.Draw(mask).ellipse((0, 0, *mask.size), fill=255)
    for face in faces[:15]:
        image = Image.fromarray(data.astronaut())
        image.paste(Image.fromarray(np.uint8(255 * face)).resize(mask.size), (180, 65), mask)
        yield image.crop((left, top, left + side, top + side))


def portraits(split, face_area):
    return list(combinations(map(saved_sketch, portrait_images(split, face_area)), 2))


def reframed_portraits(split, face_area, side, degrees):
    """As `portraits`, but the second is cropped to this share a side around its face, and straightened."""
    random = np.random.default_rng(0)
    wide = [saved_sketch(image) for image in portrait_images(split, face_area)]
    close = [
        saved_sketch(straightened(image, random, degrees))
        for image in portrait_images(split, face_area / side**2)
    ]
    return [(wide[a], close[b]) for a, b in combinations(range(len(wide)), 2)]


def different_pairs(split):
    """Each kind's name, and its pairs of paths."""
    photos = labelled_photos("coco", split) | labelled_photos("corel5k", split)
    paths, random = list(photos), np.random.default_rng(0)
    indices = [random.choice(len(paths), 2, replace=False) for _ in range(PAIRS)]
    yield "at random", [(paths[a], paths[b]) for a, b in indices]
    yield "people, the most alike", most_alike([path for path in paths if photos[path]])
    yield "no people, the most alike", most_alike([path for path in paths if not photos[path]])
    yield "shots of one subject", shots_of_one_subject(split)


def sketched(pairs):
    distinct = [(a, b) for a, b in pairs if {a.stem, b.stem} not in DUPLICATES]
    return [(sketch(decode(a, SIDE)), sketch(decode(b, SIDE))) for a, b in distinct]


def edited_paths(split):
    paths = list(labelled_photos("coco", split))
    return paths[:: len(paths) // EDITED_PHOTOS][:EDITED_PHOTOS]


def main(split="test"):
    paths = edited_paths(split)
    edits = {name: edit_pairs(paths, edit, SIDE) for name, edit in EDITS.items()}
    mixed = "cropped, mirrored and toned"
    edits[f"{mixed}, for features of size 32"] = edit_pairs(paths, EDITS[mixed], 32)
    rows = [
        [name, f"{np.mean([same_picture(*pair) for pair in pairs]):.0%}"] for name, pairs in edits.items()
    ]
    table([f"edit of {len(paths)} COCO photos", "recognised"], rows)

    kinds = {name: sketched(pairs) for name, pairs in different_pairs(split)}
    for area in (0.3, 0.15, 0.08, 0.04):
        kinds[f"one portrait with another face in {area:.0%} of it"] = portraits(split, area)
    for name, reframing in REFRAMINGS.items():
        kinds[f"another face in {name}"] = reframed_portraits(split, *reframing)
    rows = [[name, len(pairs), sum(same_picture(*pair) for pair in pairs)] for name, pairs in kinds.items()]
    table(["different photos", "pairs", "false matches"], rows)

    image = decode(DATA / "fullsize" / "images" / "Canon EOS 5D.jpg", SIDE)
    jobs = {"sketch": lambda: sketch(image), "same_picture": lambda: same_picture(*kinds["at random"][0])}
    table(["step", "ms"], [[name, f"{seconds(job, 51) * 1e3:.2f}"] for name, job in jobs.items()])


if __name__ == "__main__":
    main(*sys.argv[1:])
