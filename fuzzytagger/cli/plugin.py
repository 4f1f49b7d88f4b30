import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fuzzytagger.cli.output import counted, say, visible

plugin = typer.Typer(help="Run inside darktable, and list the plugins.", no_args_is_help=True)


class Host(StrEnum):
    darktable = "darktable"


Hosts = Annotated[Host, typer.Argument(help="The program that the plugin runs in.", show_default=False)]
ConfigDir = Annotated[
    Path | None,
    typer.Option(file_okay=False, help="darktable's folder of settings, if you start it with `--configdir`."),
]


@plugin.command()
def install(host: Hosts, configdir: ConfigDir = None) -> None:
    """Put the plugin in place, or bring it up to date."""
    from fuzzytagger.library.hosts import darktable

    folder = configdir or darktable.settings_folder()
    darktable.install(folder, Path(sys.argv[0]).absolute())
    say(f"Installed in {folder}. Restart {host}, and find “fuzzytagger” in the lighttable's right panel.")


@plugin.command()
def uninstall(host: Hosts, configdir: ConfigDir = None) -> None:
    """Take the plugin out. The tags that it attached stay."""
    from fuzzytagger.library.hosts import darktable

    folder = configdir or darktable.settings_folder()
    say(f"Removed from {folder}." if darktable.uninstall(folder) else f"It is not installed in {folder}.")


@plugin.command("list")
def list_(configdir: ConfigDir = None) -> None:
    """Show every plugin, and what it adds."""
    from fuzzytagger.library.hosts import darktable
    from fuzzytagger.library.library import Library

    folder, library = configdir or darktable.settings_folder(), Library()
    offers = {
        "features": library.models.plugins.feature_sets(library.settings),
        "models": library.models.plugins.models(library.settings, library.vocabulary),
    }
    hooks = {"suggest_keywords": "suggests keywords", "keywords_changed": "follows changes of keywords"}
    rows = [("darktable", f"installed in {folder}" if darktable.is_installed(folder) else "not installed")]
    for each in library.models.plugins.all:
        names = {kind: [name for name in made if made[name][0] is each] for kind, made in offers.items()}
        parts = [f"{kind}: {', '.join(names[kind])}" for kind in names if names[kind]]
        parts += [text for hook, text in hooks.items() if hook in each.hooks]
        parts += ["failed"] if each.error else []
        rows.append((f"{each.name} {each.version}", "; ".join(parts) or "adds nothing"))
    width = max(len(name) for name, _ in rows)
    for name, text in rows:
        print(visible(f"{name:<{width}}  {text}"))


@plugin.command(hidden=True)
def exchange(
    tag: Annotated[bool, typer.Option("--tag", help="Tag every photo, not just the edited ones.")] = False,
    until: Annotated[Path | None, typer.Option(help="Stop as soon as this file exists.")] = None,
) -> None:
    """What darktable runs: its photos and their tags come in, and the changes to make go out."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as for `tag`
    from fuzzytagger.library.hosts import darktable
    from fuzzytagger.library.library import Library

    images, failed = list(darktable.read_request(sys.stdin.buffer.read())), 0
    with Library() as library:
        for reply in library.exchange(images, tag, until.exists if until else bool):
            sys.stdout.buffer.write(darktable.reply_line(reply))
            sys.stdout.buffer.flush()
            if reply.error:
                failed += 1
                say(f"{reply.image.path}: {reply.error}")
    if failed > 1:
        say(f"{counted(failed, 'photo')} failed. `tagger status` says more.")
    raise typer.Exit(int(failed > 0))
