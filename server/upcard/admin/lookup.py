"""Finding the account that a request names, and describing it in an answer."""

from msgspec import structs

from upcard.admin.model import Player, PlayerSummary, SanctionInForce, time_of
from upcard.admin.problems import no_such_player
from upcard.api.casino import Casino
from upcard.identity import breaks
from upcard.identity.account import ACCOUNTS, Account, Sanction
from upcard.identity.host_site.accounts import SiteAccounts
from upcard.identity.sanctions import in_force
from upcard.store.documents import get
from upcard.store.ids import is_id
from upcard.table.state import TableState

SUB = "sub:"


async def find(casino: Casino, who: str) -> Account | None:
    """The account that `who` names.

    One that is abandoned, and so due for deletion, is not found.
    """
    store = casino.context.store
    if who.startswith(SUB):
        return await SiteAccounts(casino.settings, store).find(who.removeprefix(SUB))
    account = await get(store, ACCOUNTS, who.lower()) if is_id(who.lower()) else None
    return account if account and not account.is_abandoned else None


async def require(casino: Casino, who: str) -> Account:
    if account := await find(casino, who):
        return account
    raise no_such_player()


async def require_or_create(casino: Casino, who: str) -> Account:
    """A site's user gets an account before their first visit."""
    if who.startswith(SUB) and (sub := who.removeprefix(SUB)):
        return await SiteAccounts(casino.settings, casino.context.store).find_or_create(sub)
    return await require(casino, who)


async def id_of(casino: Casino, who: str) -> str:
    """A player's id, for rounds and actions. Those outlast an account, so there need not be one."""
    return who.lower() if is_id(who.lower()) else (await require(casino, who)).player


def summary_of(account: Account, now: float) -> PlayerSummary:
    def shown(sanction: Sanction | None) -> SanctionInForce | None:
        if (it := in_force(sanction, now)) is None:
            return None
        until = None if it.until is None else time_of(it.until)
        return SanctionInForce(it.reason, time_of(it.since), until)

    names = (account.player, account.name, account.login, account.sub)
    seen = time_of(account.seen_at)
    limits = (shown(account.ban), shown(account.mute), breaks.described(account.last_break, now))
    return PlayerSummary(*names, account.credits, seen, *limits)


async def player_of(casino: Casino, player: str) -> Player:
    found = await casino.cashier.inspect(player)
    if found is None:
        raise no_such_player()
    account, tables = found
    return Player(
        **structs.asdict(summary_of(account, casino.context.store.now())),
        tables=[it for table in tables if (it := table.holding(player))],
        in_play=sum(in_play(table, player) for table in tables),
        issued=account.issued,
        deposited=account.deposited,
        withdrawn=account.withdrawn,
        departures=account.departures,
    )


def in_play(table: TableState, player: str) -> int:
    """The player's credits in wagers that are not yet settled."""
    member = table.members.get(player)
    if member is None or table.mode.for_chips:
        return 0
    if table.deal is None:
        return member.bet.total if member.bet else 0
    wagers = table.deal.round.wagers()
    return sum(it.amount for it in wagers if it.player == player and it.outcome is None)
