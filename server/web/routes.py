"""The dashboard's addresses, and what a request passes before it reaches a page."""

import hmac
import logging
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from starlette.datastructures import Headers, UploadFile
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import Scope

from ...core.errors import BadInput, DeskError, NotFound, clip
from ...core.formats.tables import Upload
from ...core.pages import Site, content_policy
from ...core.pages.panel import BUG
from ...core.services import Services
from ..guards import is_token
from . import (
    demo,
    holdings_import,
    journal,
    overview,
    portfolio,
    record,
    runs,
    screen,
    ticker,
    wiki,
)
from .panels import Retry
from .sign_in import WRONG_TOKEN_SECONDS, SignIns
from .visit import Redirect, View, Visit

log = logging.getLogger(__name__)

Endpoint = Callable[[Request], Awaitable[Response]]


class Page(NamedTuple):
    path: str
    view: View
    # The toolset without which it is not served.
    toolset: str | None = None
    # In the navigation.
    name: str | None = None


class Form(NamedTuple):
    path: str
    act: View
    toolset: str | None
    # The page that shows why it was refused.
    refused: View


PAGES = (
    Page("/", overview.page, None, "Overview"),
    Page("/runs", runs.listing, "analysis", "Runs"),
    Page("/runs/{run_id}", runs.page, "analysis"),
    Page("/tickers", ticker.find, "market"),
    Page("/tickers/{ticker}", ticker.page, "market"),
    Page("/portfolio", portfolio.page, "portfolio", "Portfolio"),
    Page("/portfolio/import", holdings_import.page, "portfolio"),
    Page("/record", record.page, "memory", "Record"),
    Page("/screen", screen.page, "research", "Screen"),
    # The journal's routes are served with any toolsets, and so is its page.
    Page("/journal", journal.page, None, "Journal"),
    Page("/wiki", wiki.listing, "knowledge", "Wiki"),
    Page("/wiki/{article}", wiki.page, "knowledge"),
)
FORMS = (
    Form("/runs", runs.start, "analysis", runs.listing),
    Form("/runs/{run_id}/cancel", runs.cancel, "analysis", runs.listing),
    Form("/runs/{run_id}/resume", runs.resume, "analysis", runs.listing),
    Form("/watchlist", overview.edit_list, "portfolio", overview.page),
    Form("/portfolio/import", holdings_import.preview, "portfolio", holdings_import.page),
    Form("/portfolio/store", holdings_import.store, "portfolio", holdings_import.page),
    Form("/demo", demo.fill, None, overview.page),
)


def page_routes(services: Services, others: Sequence[BaseRoute] = ()) -> list[Route]:
    """Each checks the sign-in itself. `others` are the rest of the server's routes."""
    dashboard = _Dashboard(services)
    routes = [
        *(Route(page.path, _with_headers(partial(dashboard.show, page))) for page in PAGES),
        *(
            Route(form.path, _with_headers(partial(dashboard.take, form)), methods=["POST"])
            for form in FORMS
        ),
        Route("/sign-in", _with_headers(dashboard.sign_in), methods=["GET", "POST"]),
        Route("/sign-out", _with_headers(dashboard.sign_out), methods=["POST"]),
    ]
    return [*routes, _Mistyped(_with_headers(dashboard.not_found), [*others, *routes])]


class _Mistyped(Route):
    """A browser's GET that no other route takes. The token's guard lets through what it matches."""

    def __init__(self, endpoint: Endpoint, others: Sequence[BaseRoute]) -> None:
        super().__init__("/{path:path}", endpoint)
        self._others = others

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        is_browser = scope.get("method") == "GET" and _is_navigation(Headers(scope=scope))
        if is_browser and all(route.matches(scope)[0] is not Match.FULL for route in self._others):
            return super().matches(scope)
        return Match.NONE, {}


class _Dashboard:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._sign_ins = services.get(SignIns)
        # Another site can make a browser send a form here, and cannot read this from a page.
        self._form_key = secrets.token_urlsafe(24)

    async def show(self, page: Page, request: Request) -> Response:
        if not self._sign_ins.admits(request):
            return self._ask_for_token(f"{request.url.path}?{request.url.query}".rstrip("?"))
        visit = self._visit(request)
        return _refusal_of_toolset(visit, page.toolset) or await _answer(page.view, visit)

    async def take(self, form: Form, request: Request) -> Response:
        if not self._sign_ins.admits(request):
            return self._ask_for_token("/")
        visit = await _with_form(self._visit(request), request)
        refusal = self._refusal_of_form(visit) or _refusal_of_toolset(visit, form.toolset)
        return refusal or await _answer(form.act, visit, form.refused)

    async def sign_in(self, request: Request) -> Response:
        if request.method != "POST" or self._services.settings.auth_token is None:
            return RedirectResponse("/", 303)
        given = (await _with_form(Visit(self._services), request)).given
        back_to = given.get("back_to", "/")
        if self._sign_ins.must_wait(request):
            why = "Too many wrong tokens came from this address. Wait a minute, and try again."
            refusal = self._ask_for_token(back_to, why, 429)
            refusal.headers["Retry-After"] = str(WRONG_TOKEN_SECONDS)
            return refusal
        if is_token(given.get("token", ""), self._services.settings):
            return self._sign_ins.begin(request, back_to)
        self._sign_ins.count_wrong_token(request)
        return self._ask_for_token(back_to, "That is not this server's token.")

    async def sign_out(self, request: Request) -> Response:
        if not self._sign_ins.admits(request):
            return RedirectResponse("/", 303)
        visit = await _with_form(self._visit(request), request)
        return self._refusal_of_form(visit) or self._sign_ins.end(request)

    async def not_found(self, request: Request) -> Response:
        if (path := request.url.path.rstrip("/")) in (page.path for page in PAGES):
            return RedirectResponse(request.url.replace(path=path), 303)
        if not self._sign_ins.admits(request):
            return self._ask_for_token("/")
        why = f"There is no page at {clip(request.url.path)}. Check the address."
        return _error(self._visit(request), why, 404)

    def _visit(self, request: Request) -> Visit:
        settings = self._services.settings
        query = dict(request.query_params)
        visit = Visit(self._services, query | request.path_params, query=query)
        pages = {
            page.path: page.name
            for page in PAGES
            if page.name and (page.toolset is None or visit.offers(page.toolset))
        }
        section = f"/{request.url.path.split('/')[1]}"
        site = Site(
            pages,
            section,
            self._form_key,
            demo=settings.demo,
            signed_in=settings.auth_token is not None,
            has_tickers=visit.offers("market"),
        )
        return replace(visit, site=site, retry=_retry_of(request.headers))

    def _refusal_of_form(self, visit: Visit) -> Response | None:
        if hmac.compare_digest(visit.given.get("form_key", "").encode(), self._form_key.encode()):
            return None
        why = (
            "Nothing was done: that form is from another site, or from before the server "
            "restarted. Go back, reload the page, and send it again."
        )
        return _error(visit, why, 403)

    def _ask_for_token(
        self, back_to: str, problem: str | None = None, status: int = 401
    ) -> Response:
        html = Visit(self._services, problem=problem).render("sign_in.html", back_to=back_to)
        return HTMLResponse(html, status, {"WWW-Authenticate": "Bearer"})


def _is_navigation(headers: Headers) -> bool:
    """A browser opening an address, and not a script or another program."""
    return "text/html" in headers.get("accept", "")


def _retry_of(headers: Headers) -> Retry:
    if not _is_navigation(headers):
        return "nothing"
    is_reload = headers.get("cache-control") in ("max-age=0", "no-cache")
    return "all" if is_reload else "failures"


async def _with_form(visit: Visit, request: Request) -> Visit:
    given, upload = {}, None
    async with request.form(max_files=1, max_fields=50) as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                given[name] = value
            elif value.filename:
                upload = Upload(value.filename, await value.read())
    return replace(visit, given=given | request.path_params, upload=upload)


async def _answer(
    view: View, visit: Visit, refused: View | None = None, status: int = 200
) -> Response:
    try:
        answer = await view(visit)
    except DeskError as error:
        why = visit.services.settings.scrub(error.for_page)
        status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, BadInput) else 503
        if refused is None:
            return _error(visit, why, status)
        return await _answer(refused, replace(visit, problem=why), status=status)
    except Exception:
        log.exception("A page failed")
        return _error(visit, BUG, 500)
    if isinstance(answer, Redirect):
        return RedirectResponse(answer.path, 303)
    return HTMLResponse(answer, status)


def _refusal_of_toolset(visit: Visit, toolset: str | None) -> Response | None:
    if toolset is None or visit.offers(toolset):
        return None
    return _error(visit, f"This needs the toolset {toolset}. Add it to --toolsets.", 404)


def _error(visit: Visit, why: str, status: int) -> Response:
    return HTMLResponse(replace(visit, problem=why).render("error.html", status=status), status)


def _with_headers(respond: Endpoint) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        response = await respond(request)
        response.headers.update(
            {
                "Content-Security-Policy": f"{content_policy()}; frame-ancestors 'none'",
                "X-Content-Type-Options": "nosniff",
                # With no-referrer, a browser sends its forms with the origin "null".
                "Referrer-Policy": "same-origin",
                "Cross-Origin-Resource-Policy": "same-origin",
                "Cache-Control": "no-store",
            }
        )
        return response

    return endpoint
