"""Accuracy word by word, with models side by side, like figure 2 of the FCMRM paper."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from fuzzytagger.errors import TaggerError
from fuzzytagger.model.evaluation.trial import Result

WORDS = 40


def check_format(path: Path) -> None:
    """Refuse a file that could not be saved, before minutes go into training."""
    if path.suffix.lower().lstrip(".") not in FigureCanvasBase.get_supported_filetypes():
        raise TaggerError(f"{path}: a plot's name must end in a format, such as .png, .svg or .pdf")


def draw(results: Sequence[Result], path: Path) -> None:
    """Precision (the paper's "word accuracy") above recall, for the commonest words of the test photos."""
    words = list(results[0].words)[:WORDS]
    figure = Figure(figsize=(max(6, 0.32 * len(words)), 6), layout="constrained")
    upper, lower = figure.subplots(2, sharex=True)
    width = 0.8 / len(results)
    for axes, measure in ((upper, "precision"), (lower, "recall")):
        for number, result in enumerate(results):
            heights = [getattr(result.words[word], measure) if word in result.words else 0 for word in words]
            places = np.arange(len(words)) - 0.4 + (number + 0.5) * width
            axes.bar(places, heights, width, label=f"{result.model} ({result.features})")
        axes.set(ylabel=measure, ylim=(0, 1), xlim=(-0.6, len(words) - 0.4))
        axes.spines[["top", "right"]].set_visible(False)
    lower.set_xticks(
        range(len(words)), words, rotation=60, ha="right", rotation_mode="anchor", parse_math=False
    )
    upper.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=len(results), frameon=False)
    figure.savefig(path, dpi=120)
