import signal
import sys
from typing import Annotated

import typer

from fuzzytagger.cli.output import say


def review(
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="Listen on this port instead of any free one."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the page's address, and open no browser.")
    ] = False,
) -> None:
    """Look through your photos, correct their keywords and teach new ones, in a browser.

    The page is served to this computer alone. Its address holds a token: keep it to yourself.
    """
    from fuzzytagger.library.library import Library
    from fuzzytagger.web.server import Server

    for stop in [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]:
        if signal.getsignal(stop) != signal.SIG_IGN:  # end as Ctrl-C does, leaving no file or worker behind
            signal.signal(stop, signal.default_int_handler)
    with Library(author="page") as library, Server(library, port or 0) as server:
        print(server.address, flush=True)
        if no_browser:
            say("Open that address in a browser. Ctrl-C stops the page.")
        else:
            say("Opening the page. If no browser comes up, open that address. Ctrl-C stops the page.")
            server.open_browser()
        server.run()
