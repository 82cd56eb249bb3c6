"""A table's snapshot in format 1."""

from msgspec import Struct

from upcard.game.rules import RuleSet
from upcard.migrations.rows import table_2
from upcard.migrations.rows.round_1 import Round, migrated_round
from upcard_protocol.model import LeaveReason, Stake


class Member(Struct, array_like=True):
    seq: int
    connection: int
    client: bytes
    attempt: int
    active_at: int
    balance: int
    bought_in: int
    visit: int
    transfer: tuple[str, int] | None
    stakes: list[Stake]
    seed: str | None
    balance_before_bet: int
    bought_in_since_bet: int
    carried: int
    session_ms: int
    session_round: int
    name: str
    boxes: list[int]
    away: bool
    leaving: bool
    missed_rounds: int


class Deal(Struct, array_like=True):
    number: int
    rules: RuleSet
    server_seed: bytes
    client_seeds: list[str]
    round: Round
    void: bool


class TableState(Struct, array_like=True, tag=1):
    id: str
    owner: str | None
    listed: bool
    keyed: bool
    rules: RuleSet
    min_stake: int
    max_stake: int
    server_seed: bytes
    version: int
    round: int
    last_prompt: int
    members: dict[str, Member]
    deal: Deal | None
    last: Deal | None
    deadline: table_2.Deadline | None
    paid_in: int
    paid_out: int
    staked: int
    returned: int
    changed_at: int
    retired: bool


def migrate(old: TableState) -> table_2.TableState:
    shared = old.owner is None
    # Format 1 stored no clocks. These last for the open round.
    clocks = (15, 10, 20) if shared else ()
    return table_2.TableState(
        id=old.id,
        access="private" if not shared else "listed" if old.listed else "unlisted",
        host=old.owner,
        game=old.rules.name,
        rules=old.rules,
        limits=table_2.Limits(old.min_stake, old.max_stake, old.rules.boxes_per_player, *clocks),
        server_seed=old.server_seed,
        epoch=0,
        changed_at=old.changed_at,
        version=old.version,
        round=old.round,
        last_prompt=old.last_prompt,
        members={player: _member(it, shared) for player, it in old.members.items()},
        deal=_deal(old.deal) if old.deal else None,
        last=_deal(old.last) if old.last else None,
        paid_in=old.paid_in,
        paid_out=old.paid_out,
        staked=old.staked,
        returned=old.returned,
        deadline=old.deadline,
        status="retired" if old.retired else "open",
    )


def _deal(old: Deal) -> table_2.Deal:
    round = migrated_round(old.round, old.rules)
    return table_2.Deal(old.number, old.rules, old.server_seed, old.client_seeds, round, old.void)


def _member(old: Member, shared: bool) -> table_2.Member:
    leaving: LeaveReason | None = "asked" if old.leaving else None
    presence = table_2.Presence(
        old.name,
        seen_at=old.active_at,
        boxes=dict.fromkeys(old.boxes, old.missed_rounds),
        played_at=old.active_at,
        missed_rounds=old.missed_rounds,
        dropped_at=old.active_at if old.away else None,
    )
    staked = sum(stake.amount for stake in old.stakes)
    return table_2.Member(
        seq=old.seq,
        connection=table_2.Connection(old.connection, old.client, old.attempt),
        active_at=old.active_at,
        visit=old.visit,
        session=(old.session_ms, old.session_round),
        purse=table_2.Purse(
            old.balance, old.carried, old.balance_before_bet, old.bought_in_since_bet
        ),
        bought_in=old.bought_in,
        last_stakes=old.stakes,
        presence=presence if shared else None,
        bet=table_2.Bet(old.stakes, staked, old.seed) if old.seed else None,
        transfer=table_2.Transfer(*old.transfer, leaving) if old.transfer else None,
        leaving=leaving,
    )
