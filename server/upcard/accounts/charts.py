"""The strategy charts that a player has edited: one document, by rule set."""

from msgspec import Struct

from upcard.formats import Unpacker, pack
from upcard.store.interface import ABSENT, Store
from upcard_protocol.chart import Chart


class _Charts(Struct, array_like=True, tag=1):
    by_rules: dict[str, Chart]


_unpack = Unpacker(_Charts)


def charts_key(player: str) -> str:
    return f"charts:{{{player}}}"


async def own_chart(store: Store, player: str, rules: str) -> Chart | None:
    charts, _ = await _read(store, player)
    return charts.get(rules)


async def keep_chart(store: Store, player: str, rules: str, chart: Chart | None) -> None:
    """With no chart, the player goes back to basic strategy."""
    while True:
        charts, etag = await _read(store, player)
        if chart is None:
            charts.pop(rules, None)
        else:
            charts[rules] = chart
        body = pack(_Charts(charts)) if charts else None
        if await store.commit(charts_key(player), etag, body) is not None:
            return


async def _read(store: Store, player: str) -> tuple[dict[str, Chart], bytes]:
    key = charts_key(player)
    document = await store.load(key)
    return (_unpack(document.body, key).by_rules, document.etag) if document else ({}, ABSENT)
