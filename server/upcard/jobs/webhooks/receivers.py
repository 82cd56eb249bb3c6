"""Where a delivery goes: to a URL, signed as in Standard Webhooks, or to a host's own function."""

import base64
import hmac
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from inspect import isawaitable
from typing import Any

import msgspec

from upcard.settings.model import Settings
from upcard.settings.webhooks import webhook_key

MOST_ANSWER_BYTES = 65_536  # An answer is read only so that its connection can be reused.

Callback = Callable[[dict[str, Any]], Awaitable[object]]
Deliver = Callable[[str, bytes], Awaitable[None]]
"""Takes a delivery's id and its JSON. It has been received unless this raises."""


class NotAccepted(Exception):
    """A delivery was not received. The text never has the URL, which may hold a secret."""


class TooLarge(NotAccepted):
    pass


def calling(callback: Callback) -> Deliver:
    async def receive(id: str, body: bytes) -> None:
        if isawaitable(outcome := callback(msgspec.json.decode(body))):
            await outcome

    return receive


@asynccontextmanager
async def posting(settings: Settings) -> AsyncIterator[Deliver]:
    import httpx  # It is slow to import, and most servers never need it.

    url, key = settings.webhook_url or "", webhook_key(settings.webhook_secret or "")

    async def receive(id: str, body: bytes) -> None:
        try:
            async with http.stream(
                "POST", url, content=body, headers=_signed(key, id, body)
            ) as got:
                async for _ in got.aiter_raw():
                    if got.num_bytes_downloaded > MOST_ANSWER_BYTES:
                        break
        except httpx.TransportError as error:
            raise NotAccepted(f"{type(error).__name__}: {error}") from None
        if not got.is_success:
            note = ", and no redirect is followed" if got.is_redirect else ""
            kind = TooLarge if got.status_code == 413 else NotAccepted
            raise kind(f"It answered {got.status_code}{note}.")

    headers = {"Content-Type": "application/json", "User-Agent": f"Upcard/{version('upcard')}"}
    async with httpx.AsyncClient(headers=headers, timeout=None, follow_redirects=False) as http:
        yield receive


def _signed(key: bytes, id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    digest = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    signature = f"v1,{base64.b64encode(digest).decode()}"
    return {"webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature}
