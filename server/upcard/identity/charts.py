"""The strategy charts that a player has edited: one document, by rule set."""

from msgspec import Struct

from upcard.formats import Kind
from upcard.store.documents import Draft, get, update
from upcard.store.interface import Store
from upcard_protocol.chart import Chart


class Charts(Struct, array_like=True, tag=1):
    by_rules: dict[str, Chart]


CHARTS = Kind("charts", Charts)


async def own_chart(store: Store, player: str, rules: str) -> Chart | None:
    charts = await get(store, CHARTS, player)
    return charts.by_rules.get(rules) if charts else None


async def keep_chart(store: Store, player: str, rules: str, chart: Chart | None) -> None:
    """Store the player's chart. With None, they go back to basic strategy."""

    def change(draft: Draft[Charts]) -> None:
        by_rules = draft.value.by_rules if draft.value else {}
        if chart is None:
            by_rules.pop(rules, None)
        else:
            by_rules[rules] = chart
        draft.value = Charts(by_rules) if by_rules else None

    await update(store, CHARTS, player, change)
