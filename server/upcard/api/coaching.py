"""Answers about how to play: strategy charts and hints.

Each comes in two steps. The first reads or writes the store, and gives the second, which waits for
the analysis.
"""

from collections.abc import Awaitable, Callable
from functools import partial

from upcard.accounts.charts import keep_chart, own_chart
from upcard.api.casino import Casino
from upcard.api.session import PlayerSession
from upcard.errors import BadInput
from upcard.game.rules import RuleSet
from upcard.odds.analysis_worker import OptionValues
from upcard.odds.chart_file import chart_csv, checked_chart, parse_chart
from upcard.table.state import Deal, read_table
from upcard_protocol.chart import Chart, chart_move
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import Choice, Prompt
from upcard_protocol.replies import Hint, Strategy
from upcard_protocol.requests import GetHint, GetStrategy, SaveStrategy

Analysis = Callable[[], Awaitable[Strategy | Hint]]


async def get_strategy(casino: Casino, session: PlayerSession, query: GetStrategy) -> Analysis:
    rules = casino.lobby.rules(query.rules)
    chart = await own_chart(casino.services.store, session.who.player, rules.name)
    return partial(_strategy, casino, rules, chart)


async def save_strategy(casino: Casino, session: PlayerSession, query: SaveStrategy) -> Analysis:
    rules = casino.lobby.rules(query.rules)
    chart = _chart_of(query)
    await casino.services.accounts.authenticate(session.token)
    await keep_chart(casino.services.store, session.who.player, rules.name, chart)
    return partial(_strategy, casino, rules, chart)


async def get_hint(casino: Casino, session: PlayerSession, query: GetHint) -> Analysis:
    if not casino.settings.hints:
        raise Refusal(ErrorCode.SWITCHED_OFF, "Hints are switched off on this server.")
    store, player = casino.services.store, session.who.player
    state = await read_table(store, session.table)
    deal = state.deal if state else None
    prompt = deal.round.prompts.get(player) if deal else None
    if deal is None or prompt is None or prompt.id != query.prompt:
        raise Refusal(ErrorCode.STALE, f"Prompt {query.prompt} is not open for you.")
    chart = await own_chart(store, player, deal.rules.name)
    return partial(_hint, casino, prompt, _what_can_be_seen(deal, prompt), chart)


async def _strategy(casino: Casino, rules: RuleSet, chart: Chart | None) -> Strategy:
    basic, rtp_percent = await casino.analyst.basic_strategy(rules)
    return Strategy(rules.name, chart or basic, chart_csv(chart or basic), basic, rtp_percent)


async def _hint(casino: Casino, prompt: Prompt, seen: OptionValues, chart: Chart | None) -> Hint:
    move: Choice
    if prompt.kind == "play":
        chart = chart or (await casino.analyst.basic_strategy(seen.rules))[0]
        move = chart_move(chart, seen.cards, seen.upcard, prompt.options)
    else:  # A chart has no cell for an offer. Like AutoPlay, it declines.
        move = "no" if "no" in prompt.options else "no_to_all"
    return Hint(prompt.id, move, await casino.analyst.option_values(seen))


def _what_can_be_seen(deal: Deal, prompt: Prompt) -> OptionValues:
    hands = deal.round.hands
    in_box = [hand for hand in hands if hand.box == prompt.boxes[0]]
    held = hands[deal.round.active] if prompt.kind == "play" else in_box[0]
    others = [card for hand in hands if hand is not held for card in hand.cards]
    upcard = deal.round.dealer[0]
    return OptionValues(
        deal.rules, prompt.kind, held.cards, upcard, others, prompt.options, len(in_box)
    )


def _chart_of(query: SaveStrategy) -> Chart | None:
    if query.chart is not None and query.csv is not None:
        raise Refusal(ErrorCode.BAD_MESSAGE, "Give `chart` or `csv`, not both.")
    try:
        if query.csv is not None:
            return parse_chart(query.csv, "The file")
        return None if query.chart is None else checked_chart(query.chart)
    except BadInput as error:
        raise Refusal(ErrorCode.BAD_CHART, str(error)) from None
