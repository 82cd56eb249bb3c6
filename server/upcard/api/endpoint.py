"""`/ws`: the handshake, and who is let in."""

from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from upcard.api.casino import Casino
from upcard.api.connection import Connection
from upcard.api.limits import address_of
from upcard.api.wire import Wire
from upcard_protocol.codec import CODECS, MSGPACK
from upcard_protocol.codes import CloseCode, Refusal
from upcard_protocol.replies import Error


class Endpoint:
    """Plain ASGI: Starlette's `WebSocket` would add a layer to every frame."""

    def __init__(self, casino: Casino) -> None:
        self._casino = casino

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        casino = self._casino
        await receive()
        asked = scope.get("subprotocols", [])
        chosen = next((name for name in asked if name in CODECS), None)
        if asked and chosen is None:
            await _reject(send, f"Ask for one of these subprotocols: {', '.join(CODECS)}.")
            return
        await send({"type": "websocket.accept", "subprotocol": chosen})
        wire = Wire(casino.outbox, send, CODECS[chosen] if chosen else MSGPACK)
        address = address_of(scope["client"][0]) if scope.get("client") else ""
        if self._admit(scope, wire, address):
            await self._serve(wire, address, receive)
        await casino.outbox.flush()  # uvicorn drops the socket when this returns.

    async def _serve(self, wire: Wire, address: str, receive: Receive) -> None:
        casino, metrics = self._casino, self._casino.services.metrics
        connection = Connection(casino, wire, address)
        casino.connections.add(connection)
        metrics.connections += 1
        try:
            await connection.run(receive)
        finally:
            metrics.connections -= 1
            casino.connections.remove(connection)
            casino.limits.disconnect(address)

    def _admit(self, scope: Scope, wire: Wire, address: str) -> bool:
        """Refusals come after the handshake, since a browser can't read why one failed."""
        casino, headers = self._casino, Headers(scope=scope)
        if casino.draining:
            wire.close(CloseCode.RESTARTING, "The server is restarting.")
        elif not casino.limits.allows_origin(headers.get("origin"), headers.get("host", "")):
            wire.close(CloseCode.BAD_ORIGIN, "This origin is not in `allowed_origins`.")
        else:
            try:
                casino.limits.connect(address)
            except Refusal as refusal:
                wire.send(Error(None, refusal.code, refusal.message))
                wire.close(CloseCode.TRY_LATER, refusal.message)
        return wire.open


async def _reject(send: Send, reason: str) -> None:
    await send({"type": "websocket.http.response.start", "status": 400, "headers": []})
    await send({"type": "websocket.http.response.body", "body": reason.encode()})
