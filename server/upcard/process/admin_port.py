"""The admin port: a second HTTP server, on the casino's own event loop.

It is not a `uvicorn.Server`, which would take a host application's signals and write to its logs.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from upcard.admin.app import admin_app
from upcard.admin.census import Census
from upcard.api.casino import Casino
from upcard.process.transport import listen, serving_http


@asynccontextmanager
async def serving_admin(casino: Casino, census: Census, shared: bool) -> AsyncIterator[None]:
    """A `shared` port is one that this casino's other processes listen on too."""
    settings = casino.settings
    assert settings.admin_port and settings.admin_key
    with listen(settings.admin_host, settings.admin_port, shared) as listener:
        async with serving_http(admin_app(casino, census, settings.admin_key), listener):
            yield
