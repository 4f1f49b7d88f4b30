"""The Flask application: the page, its pictures and its calls, all behind the guard."""

import mimetypes
import sqlite3

from flask import Flask, Response, abort
from werkzeug.exceptions import HTTPException

from fuzzytagger.errors import PhotoError, TaggerError, cause_of
from fuzzytagger.library.browsing import QueryError
from fuzzytagger.library.library import Library
from fuzzytagger.web.api import Api
from fuzzytagger.web.card import Json
from fuzzytagger.web.guard import Guard, seal

REQUEST_BYTES = 100_000

# Windows takes these from its registry, where they can be wrong, and a browser then refuses the file.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("image/svg+xml", ".svg")


def create_app(library: Library, guard: Guard) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = REQUEST_BYTES
    app.before_request(guard.check)
    app.after_request(seal)
    app.register_blueprint(Api(library, guard).blueprint())

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/<any(thumbnail, large):size>/<int:id>/<key>")
    def picture(size: str, id: int, key: str) -> Response:
        """The key changes with the pixels, so a browser may keep what it was given."""
        try:
            jpeg = library.browsing.picture(id, key, large=size == "large")
        except PhotoError as error:
            abort(404, f"It can't be shown: {error.cause}.")
        if not jpeg:
            abort(404, "That photo has changed, or is no longer in the library.")
        return Response(jpeg, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(500)
    def faulty(_: Exception) -> tuple[Json, int]:
        return {"error": "That met a fault in fuzzytagger. The terminal has the details."}, 500

    @app.errorhandler(TaggerError)
    def mistaken(error: TaggerError) -> tuple[Json, int]:
        if isinstance(error, QueryError):
            return {"error": error.cause, "position": error.position}, 422
        return {"error": str(error)}, 422

    @app.errorhandler(OSError)
    @app.errorhandler(sqlite3.DatabaseError)
    def failed(error: Exception) -> tuple[Json, int]:
        return {"error": f"The library can't be used: {cause_of(error)}."}, 503

    return app
