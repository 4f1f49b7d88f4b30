from pathlib import Path
from typing import Annotated

import typer

from fuzzytagger.cli.output import say, visible


def explain(
    photo: Annotated[Path, typer.Argument(help="A photo that has been tagged.", readable=False)],
    word: Annotated[
        str | None, typer.Argument(help="Any word, given or not. By default, each keyword.")
    ] = None,
    image: Annotated[
        Path | None,
        typer.Option(
            "--image", metavar="FILE", help="Outline where each keyword was seen, in a .png or .jpg."
        ),
    ] = None,
    figures: Annotated[bool, typer.Option("--figures", help="Show the numbers behind each verdict.")] = False,
) -> None:
    """Say why a photo has its keywords, or why it lacks a word."""
    from fuzzytagger.library.library import Library

    with Library() as library:
        explanation = library.explain(photo, word and word.strip())
    if not explanation.words:
        say(f"{photo} has no keywords. Name a word to see why it was not given.")
    for each in explanation.words:
        place = f" {'Seen' if each.given else 'If anywhere, it is'} {each.place}." if each.place else ""
        print(visible(f"{each.word}: {'given' if each.given else 'not given'}. {each.verdict}{place}"))
        for reason in each.reasons:
            sign = "-" if reason.weight < 0 or reason.kind == "training" else "+"
            print(visible(f"  {sign} {reason.text}"))
            for path in reason.photos:
                print(visible(f"      {path}"))
        for line in each.figures if figures else ():
            print(visible(f"  = {line}"))
    if image:
        from fuzzytagger.library.learn.drawing import draw

        draw(explanation, image)
        say(f"Drew {image}.")
