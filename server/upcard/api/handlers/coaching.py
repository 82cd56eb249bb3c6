"""Answers about how to play: strategy charts and hints.

Each handler reads or writes the store, and leaves the wait for the analysis until `Later`.
"""

from functools import partial

from upcard.accounts.accounts import Accounts
from upcard.accounts.charts import keep_chart, own_chart
from upcard.api.caller import Caller
from upcard.api.queries import Later, answers
from upcard.api.turns import Turns
from upcard.errors import BadInput
from upcard.game.rules import RuleSet
from upcard.odds.analyst import Analyst, OptionValues
from upcard.odds.chart_file import chart_csv, checked_chart, parse_chart
from upcard.runtime.lobby import Lobby
from upcard.settings import Settings
from upcard.store import documents
from upcard.store.interface import Store
from upcard.table.snapshot import TABLES
from upcard.table.state import Deal
from upcard_protocol.chart import Chart, chart_move
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import Choice, Prompt
from upcard_protocol.replies import Hint, Strategy
from upcard_protocol.requests import GetHint, GetStrategy, SaveStrategy


class Coaching:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        accounts: Accounts,
        lobby: Lobby,
        analyst: Analyst,
        turns: Turns,
    ) -> None:
        self._settings = settings
        self._store = store
        self._accounts = accounts
        self._lobby = lobby
        self._analyst = analyst
        self._turns = turns

    @answers(GetStrategy, cost_ms=0.2)
    async def get_strategy(self, caller: Caller, query: GetStrategy) -> Later:
        rules = self._lobby.rules(query.rules)
        return self._strategy(rules, await own_chart(self._store, caller.player, rules.name))

    @answers(SaveStrategy, cost_ms=0.5)
    async def save_strategy(self, caller: Caller, query: SaveStrategy) -> Later:
        rules = self._lobby.rules(query.rules)
        chart = _chart_of(query)
        await self._accounts.authenticate(caller.token)
        await keep_chart(self._store, caller.player, rules.name, chart)
        return self._strategy(rules, chart)

    @answers(GetHint, cost_ms=0.5)
    async def get_hint(self, caller: Caller, query: GetHint) -> Later:
        if not self._settings.hints:
            raise Refusal(ErrorCode.SWITCHED_OFF, "Hints are switched off on this server.")
        state = await documents.get(self._store, TABLES, caller.session.table)
        deal = state.deal if state else None
        prompt = deal.round.prompts.get(caller.player) if deal else None
        if deal is None or prompt is None or prompt.id != query.prompt:
            raise Refusal(ErrorCode.STALE, f"Prompt {query.prompt} is not open for you.")
        chart = await own_chart(self._store, caller.player, deal.rules.name)
        return self._hint(caller, prompt, _what_can_be_seen(deal, prompt), chart)

    async def _strategy(self, rules: RuleSet, chart: Chart | None) -> Strategy:
        basic, rtp_percent = await self._analyst.basic_strategy(rules)
        return Strategy(rules.name, chart or basic, chart_csv(chart or basic), basic, rtp_percent)

    async def _hint(
        self, caller: Caller, prompt: Prompt, seen: OptionValues, chart: Chart | None
    ) -> Hint:
        move: Choice
        if prompt.kind == "play":
            chart = chart or (await self._analyst.basic_strategy(seen.rules))[0]
            move = chart_move(chart, seen.cards, seen.upcard, prompt.options)
        else:  # A chart has no cell for an offer. Like AutoPlay, it declines.
            move = "no" if "no" in prompt.options else "no_to_all"
        values = await self._turns.take(caller, partial(self._analyst.option_values, seen))
        return Hint(prompt.id, move, values)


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
