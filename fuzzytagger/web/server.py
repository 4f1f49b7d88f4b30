"""Serving the page on loopback, and handing its address to a browser."""

import html
import logging
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Self

from flask import Response, request
from waitress.server import create_server

from fuzzytagger.errors import TaggerError, cause_of
from fuzzytagger.library.library import Library
from fuzzytagger.web.app import REQUEST_BYTES, create_app
from fuzzytagger.web.guard import ADDRESS, Guard

log = logging.getLogger(__name__)

THREADS = 8  # a browser opens six connections


class Server:
    """It listens from the moment it is made. Port 0 is any free one."""

    def __init__(self, library: Library, port: int = 0) -> None:
        try:
            listener = socket.create_server((ADDRESS, port))
        except OSError as error:
            cause = cause_of(error).partition(" (")[0]
            raise TaggerError(
                f"Port {port} can't be used: {cause}. Leave out --port for a free one."
            ) from error
        guard = Guard(listener.getsockname()[1])
        self.address = guard.address
        self._forwarder: Path | None = None
        app = create_app(library, guard)
        app.after_request(self._notice_arrival)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # thumbnails do queue
        self._server = create_server(
            app, sockets=[listener], threads=THREADS, max_request_body_size=REQUEST_BYTES
        )

    def open_browser(self) -> None:
        """Any user can read a command line, so the browser is given a private file that forwards to the page.

        The file is in the home folder, since a browser in a snap can read neither /tmp nor hidden folders.
        """
        try:
            with tempfile.NamedTemporaryFile(
                "w", prefix="fuzzytagger-review-", suffix=".html", dir=Path.home(), delete=False
            ) as file:
                self._forwarder = Path(file.name)
                file.write(
                    f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(self.address)}">'
                )
        except OSError as error:
            log.warning("No browser was opened: %s", cause_of(error))
            return
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[Path(file.name).as_uri()], daemon=True).start()

    def run(self) -> None:
        """Until Ctrl-C."""
        self._server.run()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._remove_forwarder()
        self._server.close()

    def _notice_arrival(self, response: Response) -> Response:
        if request.blueprint == "api" and response.status_code == 200:
            self._remove_forwarder()
        return response

    def _remove_forwarder(self) -> None:
        if forwarder := self._forwarder:
            self._forwarder = None
            forwarder.unlink(missing_ok=True)
