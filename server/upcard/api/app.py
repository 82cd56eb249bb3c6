"""The Starlette application."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from upcard.api.casino import Casino
from upcard.api.endpoint import Endpoint
from upcard.api.site import site_routes


def create_app(casino: Casino) -> ASGIApp:
    async def healthz(request: Request) -> PlainTextResponse:
        return PlainTextResponse("alive\n")

    async def readyz(request: Request) -> PlainTextResponse:
        if casino.draining:
            return PlainTextResponse("shutting down\n", 503)
        if not casino.services.health.ready:
            return PlainTextResponse("the store is unavailable\n", 503)
        return PlainTextResponse("ready\n")

    pages = Starlette(routes=[Route("/healthz", healthz), Route("/readyz", readyz), *site_routes()])
    endpoint = Endpoint(casino)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        # Ahead of the router, whose middleware would wrap every frame that is sent.
        handler = endpoint if scope["type"] == "websocket" and scope["path"] == "/ws" else pages
        await handler(scope, receive, send)

    return app
