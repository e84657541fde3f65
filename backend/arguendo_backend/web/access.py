"""Who may call: anyone on this machine's loopback, or else whoever knows the password."""

from hmac import compare_digest
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from arguendo.errors import ArguendoError
from arguendo_backend.settings import USER, Settings, is_local, is_loopback

LARGEST_REQUEST = 128 * 2**20  # Bytes: Retrieve Predictions on about 40,000 essays.
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def check_exposure(settings: Settings) -> None:
    if not (settings.password or is_loopback(settings.host)):
        raise ArguendoError(
            f"Other machines could reach {settings.host}, so it needs a password. "
            "Set ARGUENDO_PASSWORD."
        )


def guard(app: Flask, settings: Settings) -> None:
    @app.before_request
    def check() -> Response | None:
        # A browser adds a remembered password by itself, so this holds with a password too.
        if _is_cross_site():
            abort(403, "Pages of other sites may not use this backend.")
        if not settings.password:
            # A site can point its own name at 127.0.0.1, and is then of the same origin.
            if not is_local(f"//{request.host}"):
                abort(403, "To be reached under this name, the backend needs ARGUENDO_PASSWORD.")
        elif request.path != "/health" and not _knows(settings.password.get_secret_value()):
            challenge = {"WWW-Authenticate": 'Basic realm="Arguendo"'}
            return Response(f"Log in as {USER}, with ARGUENDO_PASSWORD.\n", 401, challenge)
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response


def _is_cross_site() -> bool:
    """Following a link to the status page is fine: the linking page learns nothing from it."""
    if site := request.headers.get("Sec-Fetch-Site"):
        link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        return site not in ("same-origin", "none") and not link
    return request.origin is not None and urlsplit(request.origin).netloc != request.host


def _knows(password: str) -> bool:
    login = request.authorization
    given = f"{login.username}:{login.password}" if login and login.type == "basic" else ""
    return compare_digest(given.encode(), f"{USER}:{password}".encode())
