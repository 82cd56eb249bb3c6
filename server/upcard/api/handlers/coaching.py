"""Answers about how to play: strategy charts and hints.

Each handler reads or writes the store, and leaves the wait for the analysis until `Later`.
"""

from functools import partial

from upcard.api.handlers.caller import Caller
from upcard.api.handlers.registry import Later, answers
from upcard.api.handlers.turns import Turns
from upcard.api.handlers.upload import extended, text_of
from upcard.api.news import PlayerNews
from upcard.errors import BadInput
from upcard.game.rules import RuleSet
from upcard.identity.accounts import Accounts
from upcard.identity.charts import keep_chart, own_chart
from upcard.lobby.listing import Lobby
from upcard.odds.analyst import Analyst
from upcard.odds.charts.file import chart_csv, checked_chart
from upcard.odds.charts.notes import sentence
from upcard.odds.counting import counting_guide
from upcard.odds.position import check_position
from upcard.settings.model import Settings
from upcard.store import documents
from upcard.store.interface import Store
from upcard.table.deal import Deal
from upcard.table.snapshot import TABLES
from upcard_protocol.chart import Chart, chart_move, chart_place
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.model import Choice, Prompt
from upcard_protocol.replies import Assumption, CountingGuide, Hint, News, Strategy, Uploaded
from upcard_protocol.requests import GetHint, GetStrategy, Position, SaveStrategy, Upload

_ROUNDING = 1e-9  # Gains that are closer than this are equal.


class Coaching:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        accounts: Accounts,
        lobby: Lobby,
        analyst: Analyst,
        turns: Turns,
        news: PlayerNews,
    ) -> None:
        self._settings = settings
        self._store = store
        self._accounts = accounts
        self._lobby = lobby
        self._analyst = analyst
        self._turns = turns
        self._guides: dict[RuleSet, CountingGuide] = {}
        self._news = news

    @answers(GetStrategy, cost_ms=0.5)
    async def get_strategy(self, caller: Caller, query: GetStrategy) -> Later:
        rules = self._lobby.rules(query.rules)
        return self._strategy(rules, await own_chart(self._store, caller.player, rules.name), [])

    @answers(Upload, cost_ms=0.2)
    async def upload(self, caller: Caller, query: Upload) -> Uploaded:
        file = caller.session.upload = extended(caller.session.upload, query)
        return Uploaded(file.ticket)

    @answers(SaveStrategy, cost_ms=1)
    async def save_strategy(self, caller: Caller, query: SaveStrategy) -> Later:
        rules = self._lobby.rules(query.rules)
        chart, assumptions = await self._chart_of(caller, query, rules)
        await self._accounts.authenticate(caller.token)
        await keep_chart(self._store, caller.player, rules.name, chart)
        self._news.tell(caller.player, News("strategy"))
        if query.upload:
            caller.session.upload = None  # It is kept until now, for a retry after an outage.
        return self._strategy(rules, chart, assumptions)

    @answers(GetHint, cost_ms=0.5)
    async def get_hint(self, caller: Caller, query: GetHint) -> Later:
        if not self._settings.hints:
            raise Refusal(ErrorCode.SWITCHED_OFF, "Hints are switched off on this server.")
        if position := query.position:
            rules = self._lobby.rules(position.rules)
            try:
                check_position(rules, position)
            except BadInput as error:
                raise Refusal(ErrorCode.BAD_MESSAGE, str(error)) from None
        else:
            rules, position = await self._open_prompt(caller, query.prompt)
        chart = await own_chart(self._store, caller.player, rules.name)
        return self._hint(caller, query.prompt, rules, position, chart)

    async def _chart_of(
        self, caller: Caller, query: SaveStrategy, rules: RuleSet
    ) -> tuple[Chart | None, list[Assumption]]:
        if [query.chart, query.csv, query.upload].count(None) < 2:
            raise Refusal(ErrorCode.BAD_MESSAGE, "Give `chart` or a file, not both.")
        text = text_of(caller.session.upload, query.upload) if query.upload else query.csv
        if text is not None:  # A large file would hold up the tables, so the worker reads it.
            reading = await self._turns.take(caller, partial(self._analyst.read, rules, text))
            if isinstance(reading, Refusal):
                raise reading
            return reading
        try:
            return None if query.chart is None else checked_chart(query.chart), []
        except BadInput as error:
            raise Refusal(ErrorCode.BAD_CHART, str(error)) from None

    async def _open_prompt(self, caller: Caller, id: int) -> tuple[RuleSet, Position]:
        state = await documents.get(self._store, TABLES, caller.session.table)
        deal = state.deal if state else None
        prompt = deal.round.prompts.get(caller.player) if deal else None
        if deal is None or prompt is None or prompt.id != id:
            raise Refusal(ErrorCode.STALE, f"Prompt {id} is not open for you.")
        return deal.rules, _what_can_be_seen(deal, prompt)

    async def _strategy(
        self, rules: RuleSet, own: Chart | None, assumptions: list[Assumption]
    ) -> Strategy:
        basic, rtp_percent, values = await self._analyst.basic_strategy(rules)
        chart = own or basic
        csv, assumed = chart_csv(chart), [sentence(it) for it in assumptions]
        if rules.penetration and rules not in self._guides:
            self._guides[rules] = counting_guide(basic)
        guide = self._guides.get(rules)
        return Strategy(
            rules.name, chart, csv, basic, rtp_percent, values, assumed, assumptions, guide
        )

    async def _hint(
        self, caller: Caller, id: int, rules: RuleSet, position: Position, chart: Chart | None
    ) -> Hint:
        move: Choice
        row = column = None
        if position.kind == "play":
            chart = chart or (await self._analyst.basic_strategy(rules)).chart
            row, column = chart_place(position.cards, position.upcard, position.options)
            move = chart_move(chart, position.cards, position.upcard, position.options)
        else:  # A chart has no cell for an offer. Like AutoPlay, it declines.
            move = "no" if "no" in position.options else "no_to_all"
        job = partial(self._analyst.option_values, rules, position)
        values = await self._turns.take(caller, job)
        best = max((it for it in position.options if it in values), key=values.__getitem__)
        better = best if values[best] > values[move] + _ROUNDING else None
        losses = {option: values[move] - value for option, value in values.items()}
        costs = {option: loss if loss > _ROUNDING else 0.0 for option, loss in losses.items()}
        return Hint(id, move, values, costs, better, row, column)


def _what_can_be_seen(deal: Deal, prompt: Prompt) -> Position:
    hands = deal.round.hands
    in_box = [hand for hand in hands if hand.box == prompt.boxes[0]]
    held = hands[deal.round.active] if prompt.kind == "play" else in_box[0]
    others = [card for hand in hands if hand is not held for card in hand.cards]
    upcard = deal.round.dealer[0]
    seen = (held.cards, upcard, prompt.options, prompt.kind, others)
    return Position(deal.rules.name, *seen, len(in_box), deal.remaining)
