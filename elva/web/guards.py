"""Who is let in, and what every response says about itself."""

import secrets
from pathlib import PurePosixPath

import flask

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "media-src 'self' blob:; connect-src 'self'; frame-ancestors 'none'; form-action 'self'; "
        "base-uri 'none'; frame-src 'self'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Python asks the system for these, and Windows may answer text/plain.
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_NO_KEY = "Open the whole link that elva printed. It is a new one each time elva starts."


def protect(response: flask.Response) -> flask.Response:
    """`response` with the security headers that it has not set itself."""
    for name, value in _HEADERS.items():
        if name == "Cache-Control" or name not in response.headers:
            response.headers[name] = value
    if flask.request.endpoint == "static" and response.status_code < 400:
        response.mimetype = _STATIC_TYPES[PurePosixPath(flask.request.path).suffix]
    return response


def cookie_name(purpose: str) -> str:
    """Browsers share cookies between ports, and two gradebooks may be open at once."""
    return f"elva-{flask.request.environ['SERVER_PORT']}-{purpose}"


def require_key(app: flask.Flask, key: str) -> None:
    """Let into `app` only this machine's own pages, once they have shown `key`.

    The link carries it as `token`, and opening a page that way leaves it in a cookie.
    """

    def is_key(given: str) -> bool:
        return secrets.compare_digest(given.encode(), key.encode())

    @app.before_request
    def admit() -> None:
        request = flask.request
        port, host = request.environ["SERVER_PORT"], request.headers.get("Host")
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            flask.abort(403, _NO_KEY)
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            flask.abort(403, _NO_KEY)
        # A page on another port is the same site, so the browser would lend it the cookie.
        own_page = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        remembered = request.cookies.get(cookie_name("key"), "") if own_page else ""
        if not is_key(request.args.get("token", remembered)):
            flask.abort(403, _NO_KEY)

    @app.after_request
    def remember(response: flask.Response) -> flask.Response:
        is_page = response.mimetype == "text/html" and response.status_code < 400
        if is_page and is_key(flask.request.args.get("token", "")):
            response.set_cookie(cookie_name("key"), key, httponly=True, samesite="Strict")
        return response
