"""The admin port: a second HTTP server, on the casino's own event loop.

It is not a `uvicorn.Server`, which would take a host application's signals and write to its logs.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from uvicorn.server import ServerState

from upcard.admin.app import admin_app
from upcard.admin.census import Census
from upcard.api.casino import Casino
from upcard.process.transport import AdminHttp, listen

IDLE_SECONDS = 75  # Longer than a proxy or an HTTP client keeps an idle connection.
FINISH_SECONDS = 2.5


@asynccontextmanager
async def serving_admin(casino: Casino, census: Census, shared: bool) -> AsyncIterator[None]:
    """A `shared` port is one that this casino's other processes listen on too."""
    settings, state = casino.settings, ServerState()
    assert settings.admin_port and settings.admin_key
    with listen(settings.admin_host, settings.admin_port, shared) as listener:
        config = uvicorn.Config(
            admin_app(casino, census, settings.admin_key),
            http=AdminHttp,
            ws="none",
            lifespan="off",
            log_config=None,
            proxy_headers=False,
            timeout_keep_alive=IDLE_SECONDS,
        )
        loop = asyncio.get_running_loop()
        server = await loop.create_server(lambda: AdminHttp(config, state, {}), sock=listener)
        try:
            yield
        finally:
            server.close()
            for connection in list(state.connections):
                connection.shutdown()
            if state.tasks:
                await asyncio.wait(state.tasks, timeout=FINISH_SECONDS)
            for task in state.tasks:
                task.cancel()
