import os
import sys

import typer

from fuzzytagger.cli.output import say
from fuzzytagger.cli.watch import Folders

service = typer.Typer(help="Start the daemon at every login, or no longer.", no_args_is_help=True)


@service.command()
def install(folders: Folders = None) -> None:
    """Run `tagger watch` now and at every login, as a systemd user unit or a launchd agent."""
    from fuzzytagger.library.library import Library
    from fuzzytagger.watch.service import Service

    library = Library()
    login, roots = Service.of(library.places), library.watching(folders or []).roots
    login.install([os.path.abspath(sys.argv[0]), "watch", *map(str, roots if folders else ())])
    say(f"Wrote {login.path}")
    if failure := login.start():
        say(f"It is set to start at your next login, but could not be started now. {failure}")
    else:
        say(f"The daemon starts now and at every login. Its log: {login.log}")


@service.command()
def uninstall() -> None:
    """Stop the daemon, and no longer start it at login. Keywords and the index stay."""
    from fuzzytagger.places import Places
    from fuzzytagger.watch.service import Service

    login = Service.of(Places.find())
    if not login.path.exists():
        say("The service is not installed.")
        return
    failure = login.stop()
    login.uninstall()
    say(f"Removed {login.path}")
    if failure:
        say(f"If the daemon is running, it was not stopped. {failure}")
