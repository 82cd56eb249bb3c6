"""The operator's ASGI application: the API under /api, and the console."""

import asyncio
import hashlib
import hmac
import logging
import re
from collections.abc import Awaitable, Callable
from functools import cache
from urllib.parse import quote, unquote

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from upcard.admin.census import Census
from upcard.admin.console_files import console_routes
from upcard.admin.handlers.credits import Credits
from upcard.admin.handlers.players import Players
from upcard.admin.handlers.privacy import Privacy
from upcard.admin.handlers.reports import Reports
from upcard.admin.handlers.rounds import Rounds
from upcard.admin.handlers.sanctions import Sanctions
from upcard.admin.handlers.tables import LiveTables
from upcard.admin.handlers.tournaments import OperatorTournaments
from upcard.admin.model import ErrorReport
from upcard.admin.openapi import openapi
from upcard.admin.operations import ApiOperation, operations_of
from upcard.admin.problems import Problem, bad_request, unusable
from upcard.admin.responses import json_response
from upcard.api.app import path_in_mount
from upcard.api.casino import Casino
from upcard.errors import BadInput
from upcard.runtime.failures import refusal_for
from upcard.store.interface import Unavailable
from upcard_protocol.codes import ErrorCode

log = logging.getLogger(__name__)


def admin_app(casino: Casino, census: Census, key: str) -> ASGIApp:
    operations = operations_of(
        Players(casino, census),
        Credits(casino),
        Sanctions(casino),
        Privacy(casino),
        LiveTables(casino, census),
        OperatorTournaments(casino),
        Rounds(casino),
        Reports(casino, census),
    )
    by_path: dict[str, dict[str, ApiOperation]] = {}
    for it in operations:
        by_path.setdefault(it.path, {})[it.method] = it

    document = cache(lambda: openapi(operations))  # It is slow to make, and seldom asked for.

    async def describe(request: Request) -> Response:
        return json_response(document())

    routes = [
        Route("/api/openapi.json", describe),
        *(Route(f"/api{path}", _endpoint(its), methods=[*its]) for path, its in by_path.items()),
        *console_routes(casino.context),
    ]
    routed = Starlette(routes=routes, exception_handlers={HTTPException: _not_routed})
    routed.router.redirect_slashes = False
    digest = hashlib.sha256(key.encode()).digest()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        scope = {**scope, "root_path": "", "path": _path_as_sent(scope)}
        handler: ASGIApp = routed
        if (
            scope["type"] == "http"
            and scope["path"].startswith("/api")
            and not _has_key(Request(scope), digest)
        ):
            error = ErrorReport(
                "bad_key", "Send `admin_key` in the header `Authorization: Bearer KEY`."
            )
            handler = json_response(error, 401, {"WWW-Authenticate": "Bearer"})
        try:
            await handler(scope, receive, send)
        except Unavailable as outage:  # Its status has been sent, so the connection is cut.
            log.warning("an answer was cut short", extra={"cause": str(outage)})

    return app


def _path_as_sent(scope: Scope) -> str:
    """The path below any mount, still percent-encoded, so that a `sub` can have a slash."""
    decoded, sent = path_in_mount(scope), (scope.get("raw_path") or b"").decode("latin-1")
    for slash in re.finditer("/", sent):
        if unquote(rest := sent[slash.start() :]) == decoded:
            return rest
    return quote(decoded)


def _has_key(request: Request, digest: bytes) -> bool:
    """Comparing digests takes the same time whatever the length of the guess."""
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    guess = hashlib.sha256(given.strip().encode("latin-1")).digest()
    return hmac.compare_digest(guess, digest) and scheme.lower() == "bearer"


def _endpoint(by_method: dict[str, ApiOperation]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        try:
            answer = await by_method[request.method.replace("HEAD", "GET")].call(request)
        except (Exception, asyncio.CancelledError) as error:
            problem = _problem_for(error)
            return json_response(ErrorReport(problem.code, str(problem)), problem.status)
        return answer if isinstance(answer, Response) else json_response(answer)

    return endpoint


def _problem_for(error: BaseException) -> Problem:
    if isinstance(error, asyncio.CancelledError):  # Only a server that is stopping cancels one.
        return Problem(503, ErrorCode.UNAVAILABLE, "The server is restarting. Send the same again.")
    if isinstance(error, Problem):
        return error
    if isinstance(error, BadInput):
        return unusable(str(error))
    if isinstance(error, ClientDisconnect):
        return bad_request("The body was cut short.")
    refusal = refusal_for(error)
    status = 503 if refusal.code == ErrorCode.UNAVAILABLE else 500
    return Problem(status, refusal.code, refusal.message)


async def _not_routed(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code == 405:
        problem = ErrorReport("bad_method", f"This path does not take {request.method}.")
    else:
        problem = ErrorReport(
            "no_such_path", "There is no such path. /api/openapi.json lists them."
        )
    return json_response(problem, error.status_code, error.headers)
