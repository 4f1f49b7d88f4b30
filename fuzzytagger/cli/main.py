"""The `tagger` command. Only the subcommand that is called is imported, so that each starts quickly."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from fuzzytagger.version import __version__

COMMANDS = {
    "Tagging": ("tag", "watch", "undo"),
    "Finding": ("search", "show", "keywords", "review"),
    "Teaching": ("add", "remove", "teach", "retrain", "explain", "log", "revert"),
    "The keyword tree": ("rename", "block", "unblock"),
    "Upkeep": ("status", "service", "plugin", "reindex", "forget", "evaluate"),
}
BRIEF = ("search", "show", "keywords")  # over too soon for collecting garbage to be worth its time
FAILED = 2  # 1 is a search that found nothing, or a run in which some photos failed


def options(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Give your photos keywords, on your own computer, and find them again.

    To begin: tagger watch ~/Pictures
    """
    if version:
        print(f"fuzzytagger {__version__}")
        raise typer.Exit


def build(called: str | None = None) -> typer.Typer:
    """The program with all its subcommands, or with just the one called."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")
    app.callback(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})(
        options
    )
    panels = {name: panel for panel, names in COMMANDS.items() for name in names}
    for name in [called] if called in panels else panels:
        command = vars(import_module(f"fuzzytagger.cli.{name}"))[name]
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panels[name])
        else:
            app.command(name, rich_help_panel=panels[name])(command)
    return app


def finish_interrupted() -> None:
    """Finish a rename or the like that was killed half way, before any command sees its half-done work."""
    from fuzzytagger.places import Places

    if Places.find().unfinished.exists():
        from fuzzytagger.cli.log import describe
        from fuzzytagger.cli.output import say
        from fuzzytagger.library.library import Library

        with Library() as library:
            for entry, report in library.finish_interrupted():
                for message in (*report.errors, *report.notes):
                    say(message)
                done = describe(entry._replace(photos=report.photos), [])
                say(f"Finished entry {entry.number}, which had been interrupted ({done}).")


def main() -> None:
    if sys.argv[1:] == ["--version"]:
        print(f"fuzzytagger {__version__}")
        return
    called = sys.argv[1] if sys.argv[1:] else None
    if called in BRIEF:
        gc.disable()
        atexit.register(gc.freeze)
    if called in COMMANDS["Tagging"]:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the workers' cores

    from fuzzytagger.cli.output import explain_failure, start

    start()
    try:
        if called and called[0] != "-" and {"--dry-run", "--help", "-h"}.isdisjoint(sys.argv):
            finish_interrupted()
        build(called)(prog_name="tagger")
    except Exception as error:
        if not explain_failure(error):
            raise
        sys.exit(FAILED)
