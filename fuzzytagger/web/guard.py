"""Who may talk to the page's server: its own page, in the browser of the user who started it.

The token travels in a header and never in a cookie, which a browser would also send to other users' ports.
"""

import hmac
import secrets
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from flask import Response, abort, request

ADDRESS = "127.0.0.1"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)

    @property
    def address(self) -> str:
        """With the token as its fragment, which a browser sends to no one."""
        return f"http://{ADDRESS}:{self.port}/#token={self.token}"

    def sign(self, path: str) -> str:
        """An `<img>` can't send a header, so a picture's address is signed. It opens that picture alone."""
        return f"{path}?signature={self._signature(path)}"

    def check(self) -> None:
        """Refuse a request that is not allowed. A route needs the token unless it is named here."""
        port = "" if self.port == 80 else f":{self.port}"
        host = request.headers.get("Host", "").lower()
        if host not in (f"{ADDRESS}{port}", f"localhost{port}"):
            abort(403, f"This page answers only at {urlsplit(self.address).netloc}.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "Other pages may not use this one.")
        if request.endpoint in ("page", "static"):
            return  # the same for every library, and holds nothing of this one
        if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            abort(403, "Other pages may not use this one.")
        if request.endpoint == "picture":
            given, wanted = request.args.get("signature", ""), self._signature(request.path)
        else:
            given, wanted = request.headers.get("Authorization", ""), f"Bearer {self.token}"
        if not hmac.compare_digest(given.encode(), wanted.encode()):
            abort(401, "Open the address that `tagger review` printed.")

    def _signature(self, path: str) -> str:
        return hmac.digest(self.token.encode(), path.encode(), "sha256")[:16].hex()


def seal(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
