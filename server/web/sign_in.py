"""The browser's sign-in: the token is sent once, in a form, and a random cookie stands for it.

Each sign-in is a file in the cache, so it outlasts a restart and can be ended alone. The file is
named by a hash of the cookie and the token, so a new token ends them all.
"""

import hmac
import re
import secrets
from collections import deque
from contextlib import suppress
from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from ...core.services import Service, Services
from ...core.storage.files import write_text
from ..guards import bears_token

SIGNED_IN_SECONDS = 30 * 24 * 3600
MOST_WRONG_TOKENS, WRONG_TOKEN_SECONDS = 5, 60
_MOST_REMEMBERED = 1000


class SignIns(Service):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._folder = self.settings.cache_folder / "sign-ins"
        # The address and the time of each wrong token.
        self._wrong: deque[tuple[str, float]] = deque(maxlen=_MOST_REMEMBERED)

    def admits(self, request: Request) -> bool:
        if self.settings.auth_token is None or bears_token(request.headers, self.settings):
            return True
        with suppress(OSError, ValueError):
            return not self._has_expired(self._file_of(_cookie(request)))
        return False

    def must_wait(self, request: Request) -> bool:
        """Whether its address has sent too many wrong tokens lately."""
        since, address = self._now() - WRONG_TOKEN_SECONDS, _address(request)
        return (
            sum(who == address and when > since for who, when in self._wrong) >= MOST_WRONG_TOKENS
        )

    def count_wrong_token(self, request: Request) -> None:
        self._wrong.append((_address(request), self._now()))

    def begin(self, request: Request, back_to: str) -> Response:
        """Goes to `back_to` only if that is a path of this server."""
        self._delete_expired()
        cookie = secrets.token_urlsafe(32)
        write_text(self._file_of(cookie), str(self._now() + SIGNED_IN_SECONDS))
        response = RedirectResponse(back_to if re.fullmatch(r"/(\w.*)?", back_to) else "/", 303)
        response.set_cookie(
            _cookie_name(request),
            cookie,
            max_age=SIGNED_IN_SECONDS,
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="lax",
        )
        return response

    def end(self, request: Request) -> Response:
        self._file_of(_cookie(request)).unlink(missing_ok=True)
        response = RedirectResponse("/", 303)
        response.delete_cookie(_cookie_name(request))
        return response

    def _delete_expired(self) -> None:
        for file in self._folder.glob("*"):
            with suppress(OSError, ValueError):
                if self._has_expired(file):
                    file.unlink()

    def _has_expired(self, file: Path) -> bool:
        return float(file.read_text("utf-8")) <= self._now()

    def _file_of(self, cookie: str) -> Path:
        token = self.settings.auth_token.get_secret_value() if self.settings.auth_token else ""
        name = hmac.digest(token.encode(), cookie.encode(), "sha256").hex()
        return self._folder / name

    def _now(self) -> float:
        return self.services.now().timestamp()


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _cookie(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")


def _cookie_name(request: Request) -> str:
    """A browser keeps one set of cookies for all the ports of a host."""
    return f"tickerdesk-{request.url.port or 'default'}"
