"""A casino's start and end, and the application that a host mounts.

Nothing here touches what belongs to the whole process: signals, logging or the garbage collector.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import prometheus_client as prometheus
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from upcard.admin.census import Census
from upcard.api.app import casino_app
from upcard.api.casino import Casino
from upcard.errors import BadInput
from upcard.history.logs import open_logs
from upcard.history.statistics import running_rtp
from upcard.jobs.webhooks.announcements import announcing
from upcard.jobs.webhooks.receivers import Callback, calling, posting
from upcard.jobs.webhooks.sender import WebhookSender
from upcard.migrations.store import upgrade
from upcard.process.composition import build_casino, start_background
from upcard.process.transport import listen, serving_private
from upcard.runtime.context import Context
from upcard.runtime.metrics import JobMetrics
from upcard.settings.checks import check_admin_key
from upcard.settings.model import Settings
from upcard.settings.webhooks import check_feed
from upcard.store.connect import open_store
from upcard.store.interface import Store


class Application:
    """What `upcard.create_app` gives. It opens nothing until its `lifespan` starts."""

    def __init__(self, settings: Settings, webhook: Callback | None = None) -> None:
        if webhook is not None:
            _check_callback(settings, webhook)
        self._settings = settings
        self._webhook = webhook
        self._app: ASGIApp | None = None
        self._admin: ASGIApp | None = None

    @asynccontextmanager
    async def lifespan(self, host: object = None) -> AsyncIterator[None]:
        store = await open_store(self._settings, serving=True)
        async with running(self._settings, store, mounted=True, webhook=self._webhook) as casino:
            self._app, self._admin = casino_app(casino), casino.admin
            try:
                yield
            finally:
                self._app = self._admin = None
                await casino.finish()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":  # It is served by itself, not mounted.
            await Router(lifespan=self.lifespan)(scope, receive, send)
        else:
            await _started(self._app)(scope, receive, send)

    @property
    def admin(self) -> ASGIApp:
        """The operator's API and console, to mount or to call. It needs `admin_key`."""
        check_admin_key(self._settings, "casino.admin")

        async def admin(scope: Scope, receive: Receive, send: Send) -> None:
            await _started(self._admin)(scope, receive, send)

        return admin


def _started(app: ASGIApp | None) -> ASGIApp:
    if app is None:
        raise RuntimeError(
            "The casino is not running. A mounted application gets no lifespan of its own: "
            "give the host application `lifespan=casino.lifespan`."
        )
    return app


def _check_callback(settings: Settings, webhook: Callback) -> None:
    if not callable(webhook):
        raise BadInput("`webhook` is an async function. For a URL, give `webhook_url`.")
    if settings.webhook_url:
        raise BadInput("Give one of `webhook` and `webhook_url`, not both.")
    check_feed(settings)


@asynccontextmanager
async def running(
    settings: Settings,
    store: Store,
    worker: int = 0,
    mounted: bool = False,
    webhook: Callback | None = None,
) -> AsyncIterator[Casino]:
    """A casino with its background work. At the end it closes the store.

    A host that has it `mounted` may run any number of workers, each with these settings.
    """
    async with AsyncExitStack() as stack:
        stack.push_async_callback(lambda: store.close())
        await upgrade(store.reserve)
        logs = await stack.enter_async_context(open_logs(store, settings.archive, serving=True))
        receiver, announced = webhook and calling(webhook), set[str]()
        if settings.webhook_url:
            receiver = await stack.enter_async_context(posting(settings))
        used = announcing(logs.store, announced) if receiver else logs.store
        context = Context(settings, used, archive=logs.archive)
        stack.push_async_callback(running_rtp.save, store, context.returns)
        stack.push_async_callback(context.background.cancel)
        if settings.metrics_port is not None:
            listener = listen(settings.metrics_host, settings.metrics_port + worker)
            await stack.enter_async_context(
                serving_private(_metrics_app(context), settings, listener)
            )
        casino = build_casino(context)
        start_background(casino)
        if receiver:
            await WebhookSender(context, receiver, announced).start()
        census = Census(casino)
        context.background.supervise("census", census.keep)  # Any admin port may report it.
        if settings.admin_key and (settings.admin_port or mounted):
            from upcard.admin.app import admin_app  # It is slow to import, and seldom on.

            casino.admin = admin_app(casino, census, settings.admin_key)
        if settings.admin_port and casino.admin:
            shared = settings.workers > 1 or (mounted and settings.redis is not None)
            listener = listen(settings.admin_host, settings.admin_port, shared)
            await stack.enter_async_context(serving_private(casino.admin, settings, listener))
        yield casino


def _metrics_app(context: Context) -> ASGIApp:
    registry = prometheus.CollectorRegistry()  # The global one may be the host's.
    registry.register(context.metrics)
    registry.register(JobMetrics(context.background.jobs))
    prometheus.ProcessCollector(registry=registry)
    prometheus.PlatformCollector(registry=registry)
    prometheus.GCCollector(registry=registry)
    return prometheus.make_asgi_app(registry)
