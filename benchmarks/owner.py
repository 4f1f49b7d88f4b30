"""A simulated owner teaches made-up words through the command line, on a copy of Corel5k.

python -m benchmarks.owner [--owners N] [--rounds N] [--plot FILE] [--keep FOLDER]

Each word is added to five random photos of a subject. In each later round the owner corrects ten random
mistakes: up to five photos that got the word wrongly, and for the rest, photos that missed it. Precision and
recall are counted on the photos that the owner has not touched; a word that no photo gets has precision 0.
Tagging the copy takes about four minutes. `--keep` keeps it for the next run.
"""

import argparse
import json
import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.support import DATA, table, tagger
from fuzzytagger.model.evaluation.dataset import read_dataset

SUBJECTS = [
    *("tiger", "polar", "foals", "jet", "cars", "train", "coral", "flowers", "boats", "birds", "bridge"),
    *("statue", "ruins", "swimmers", "sunset", "beach", "snow", "zebra", "deer", "fox", "coyote", "castle"),
    "temple",
]
RANDOM_WORDS = 10


@dataclass
class Word:
    text: str
    truth: set[str]
    touched: set[str] = field(default_factory=set)
    given: set[str] = field(default_factory=set)

    def correct(self, home, action, photos):
        if photos:
            tagger(home, action, self.text, *photos)
            self.touched |= set(photos)

    def accuracy(self):
        right = len(self.given & self.truth)
        return right / max(len(self.given), 1), right / max(len(self.truth - self.touched), 1)


def some(photos, count, chance):
    return chance.sample(sorted(photos), min(count, len(photos)))


def retrain(home, words):
    tagger(home, "retrain")
    by_text = {word.text: word for word in words}
    for word in words:
        word.given = set()
    for line in tagger(home, "search", "--json", " OR ".join(by_text)).splitlines():
        photo = json.loads(line)
        for keyword in photo["keywords"]:
            if keyword["word"] in by_text and keyword["source"] == "predicted":
                by_text[keyword["word"]].given.add(photo["path"])


def teach(home, labels, owners, rounds):
    """Each round's precision and recall of each word, and the random words' shares of the other photos."""
    chance, words = random.Random(2027), []
    for number, subject in enumerate(SUBJECTS * owners):
        words.append(
            Word(f"zorb{number}", {path for path, keywords in labels.items() if subject in keywords})
        )
        words[-1].correct(home, "add", some(words[-1].truth, 5, chance))
    noise = [Word(f"quux{number}", set()) for number in range(RANDOM_WORDS)]
    for word in noise:
        word.correct(home, "add", some(labels, 20, chance))
    retrain(home, words + noise)
    spread = [len(word.given) / (len(labels) - 20) for word in noise]
    curve = [[word.accuracy() for word in words]]
    for _ in range(rounds):
        for word in words:
            wrong = some(word.given - word.truth, 5, chance)
            word.correct(home, "remove", wrong)
            word.correct(home, "add", some(word.truth - word.given - word.touched, 10 - len(wrong), chance))
        retrain(home, words)
        curve.append([word.accuracy() for word in words])
    return curve, spread


def plot(curve, path):
    from matplotlib.figure import Figure

    figure = Figure((6.4, 3.6), dpi=110, layout="constrained")
    axes, steps = figure.subplots(), [5 + 10 * number for number in range(len(curve))]
    for side, name in enumerate(("precision", "recall")):
        values = [sorted(pair[side] for pair in words) for words in curve]
        axes.plot(steps, [mean(each) for each in values], "o-", label=f"mean {name}")
        low, high = ([each[len(each) * quarter // 4] for each in values] for quarter in (1, 3))
        axes.fill_between(steps, low, high, alpha=0.15)
    axes.set(xlabel="photos added or corrected, at most", xticks=steps, ylim=(0, 1.02))
    axes.set_title("Teaching a made-up word (bands: the middle half of the words)", size=10)
    axes.legend(loc="lower right")
    axes.grid(alpha=0.3)
    figure.savefig(path)


def tagged_copy(folder):
    """The photos' keywords by path. Ours stay in the index, so that the copy serves again."""
    photos, home = folder.resolve() / "photos", folder / "home"
    if not photos.exists():
        shutil.copytree(DATA / "corel5k" / "images", photos, copy_function=shutil.copyfile)
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text('write = "none"\n')
    tagger(home, "tag", photos)
    return {str(photos / row.path.name): row.keywords for row in read_dataset(DATA / "corel5k").rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--owners", type=int, default=3, help="words for each subject")
    parser.add_argument("--rounds", type=int, default=1, help="of ten corrections")
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        labels = tagged_copy(folder)
        home = shutil.copytree(folder / "home", Path(scratch) / "taught")
        curve, spread = teach(home, labels, options.owners, options.rounds)
    rows = [
        [
            f"5 photos, then {10 * number} corrections",
            *(f"{mean(side):.3f}" for side in zip(*words, strict=True)),
        ]
        for number, words in enumerate(curve)
    ]
    table([f"{len(curve[0])} words", "precision", "recall"], rows)
    print(
        f"{RANDOM_WORDS} words, each on 20 random photos, spread to at most {max(spread):.2%} of the rest.\n"
    )
    if options.plot:
        plot(curve, options.plot)


if __name__ == "__main__":
    main()
