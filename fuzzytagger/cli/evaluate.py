from __future__ import annotations

import sys
from contextlib import closing
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fuzzytagger.cli.output import counted, say, visible
from fuzzytagger.errors import PhotoError, TaggerError

if TYPE_CHECKING:
    from fuzzytagger.library.library import Library
    from fuzzytagger.model.evaluation.dataset import Dataset
    from fuzzytagger.model.evaluation.trial import Figures, Result
    from fuzzytagger.model.interface import KeywordModel
    from fuzzytagger.vision.interface import FeatureSet
    from fuzzytagger.vision.regions import Regions

UNTRAINED = "untrained"


def evaluate(
    dataset: Annotated[
        Path, typer.Argument(metavar="DATASET", help="A folder with labels.tsv and images/.", readable=False)
    ],
    model: Annotated[
        list[str],
        typer.Option(
            metavar="NAME", help="default, untrained, cmrm, fcmrm, far or a plugin's. Repeat it to compare."
        ),
    ] = ["default"],  # noqa: B006
    features: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="siglip, moments, descriptors or a plugin's, in place of the model's own."
        ),
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Change a setting of cmrm, fcmrm or far. Repeat it for more."
        ),
    ] = None,
    validate: Annotated[
        bool,
        typer.Option("--validate", help="Score on every ninth train row, and leave the test rows unseen."),
    ] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw each word's accuracy, with the models side by side."),
    ] = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="Write far's rules, in words.")] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each model.")] = False,
) -> None:
    """Train a model on a labelled data set, and score it.

    labels.tsv has the columns file, split (train or test) and keywords (joined by semicolons). Each test
    photo is given five words. Neither the data set nor your library is changed.
    """
    from fuzzytagger.library.library import Library
    from fuzzytagger.model.evaluation.dataset import read_dataset
    from fuzzytagger.model.evaluation.overrides import override
    from fuzzytagger.model.evaluation.trial import trial
    from fuzzytagger.model.papers.far import Far

    library, names = Library(), [name.strip().lower() for name in model]
    data = read_dataset(dataset).validation() if validate else read_dataset(dataset)
    models = [_model(library, name, features, data) for name in names]
    override(models, changes or [])
    if rules and "far" not in names:
        raise TaggerError("--rules goes with --model far.")
    for path in filter(None, (plot, rules)):
        if not path.parent.is_dir():
            raise TaggerError(f"{path}: its folder does not exist")
    if plot:
        from fuzzytagger.model.evaluation.plot import check_format, draw

        check_format(plot)

    described: dict[str, dict[Path, Regions]] = {}
    results = []
    for name, each in zip(names, models, strict=True):
        if each.features.name not in described:
            described[each.features.name] = _describe(data, each.features, library.settings.workers)
        results.append(trial(data, described[each.features.name], each, train=name != UNTRAINED))
        print(dumps(results[-1].as_json()) if json else _table(results[-1]), flush=True)
        if rules and isinstance(each, Far):
            rules.write_text("".join(f"{rule}\n" for rule in each.rules_in_words()), "utf-8")
    if plot:
        draw(results, plot)
    raise typer.Exit(any(len(regions) < len(data.rows) for regions in described.values()))


def _model(library: Library, name: str, features: str | None, data: Dataset) -> KeywordModel:
    """`untrained` is the default model left unfitted. Both have the data set's words as their vocabulary."""
    from fuzzytagger.model.vocabulary.vocabulary import Vocabulary

    plugins, settings, vocabulary = library.models.plugins, library.settings, Vocabulary.flat(data.words)
    known = [UNTRAINED, *plugins.models(settings, vocabulary)]
    if name not in known:
        raise TaggerError(f"There is no model called {name!r}. There are: {', '.join(known)}.")
    chosen = plugins.features(settings, features.strip().lower()) if features else None
    return plugins.model(settings, vocabulary, "default" if name == UNTRAINED else name, chosen)


def _describe(data: Dataset, features: FeatureSet, workers: int) -> dict[Path, Regions]:
    """The regions of each photo that can be read. The others are named, with their lines."""
    from rich.console import Console
    from rich.progress import track

    from fuzzytagger.library.feature_cache import FeatureCache
    from fuzzytagger.vision.pool import Pool

    lines, found = {row.path: row.line for row in data.rows}, {}
    with closing(Pool(features, workers)) as pool:
        outcomes = FeatureCache(features).describe(list(lines), pool)
        if sys.stderr.isatty():
            outcomes = iter(
                track(outcomes, "Looking", len(lines), console=Console(stderr=True), transient=True)
            )
        for path, outcome in outcomes:
            if isinstance(outcome, PhotoError):
                say(f"{data.labels}, line {lines[path]}: {path.name} is left out: {outcome.cause}")
            else:
                found[path] = outcome
    return found


def _table(result: Result) -> str:
    trained = f"trained on {counted(result.train, 'photo')}, " if result.train else ""
    lines = [
        visible(f"{result.model} on {result.features}: {trained}scored on {counted(result.test, 'photo')}"),
        f"{'':16}{'per word':<31}{'best 49 words':<22}per image",
        f"{'':16}{'P      R      F      recalled':<31}{'P      R      F':<22}P      R      F",
        _row("five words", result.figures),
        *([_row("3 to 5 words", result.three_to_five)] if result.three_to_five else []),
        _row("constant guess", result.constant_guess),
        f"mAP of search by keyword: {result.map:.3f}, over {counted(len(result.words), 'word')}",
    ]
    if result.rules:
        lines.append("rules: {:,} mined, {:,} after pruning".format(*result.rules))
    return "\n".join(lines) + "\n"


def _row(label: str, figures: Figures) -> str:
    per_word, best, per_image = (
        f"{each.precision:.3f}  {each.recall:.3f}  {each.f:.3f}"
        for each in (figures.per_word, figures.best_49, figures.per_image)
    )
    return f"{label:<16}{per_word}  {figures.per_word.recalled:<10}{best}   {per_image}"
