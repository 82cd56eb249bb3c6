"""The table's side of moving credits from and to an account.

The two are separate documents, so a transfer is a saga of three commits, and any process can
carry on from wherever another died:

1. The table commits an intent (`begin_buy_in`, `begin_cash_out`).
2. The account applies or declines it, and keeps a receipt (`accounts.transfers`).
3. The table closes the intent with that answer (`close`).
"""

from upcard.table import rounds
from upcard.table.member import Transfer
from upcard.table.messages import TransferAnswered
from upcard.table.table import Table
from upcard_protocol.events import Departed

ID_BYTES = 10


def begin_buy_in(table: Table, player: str, amount: int) -> None:
    _begin(table, player, amount)


def begin_cash_out(table: Table, player: str) -> None:
    member = table.state.members[player]
    if member.bought_in:
        _begin(table, player, -member.purse.balance)
        member.purse.balance = 0
    else:  # The account has nothing to learn.
        _forget(table, player)


def find_open(table: Table) -> None:
    """Take up the transfers that another process began, in case it has died."""
    members = table.state.members
    table.effects.transfers += [(who, it.transfer) for who, it in members.items() if it.transfer]


def close(table: Table, answer: TransferAnswered) -> None:
    state = table.state
    member = state.members.get(answer.player)
    if member is None or member.transfer is None or member.transfer.id != answer.transfer:
        return  # Another process closed it.
    amount, member.transfer = member.transfer.to_table, None
    table.effects.changed = True
    if amount <= 0:
        state.paid_out -= amount
        _forget(table, answer.player)
        return
    if answer.accepted:
        state.paid_in += amount
        member.purse.add(amount)
        member.bought_in += amount
        member.visit = answer.visit
        member.seq += 1
        rounds.refresh_options(table, answer.player)
    else:
        member.declined = answer.transfer
    if answer.player in state.barred:
        member.leaving = "removed"


def _begin(table: Table, player: str, to_table: int) -> None:
    member = table.state.members[player]
    member.transfer = Transfer(table.entropy(ID_BYTES).hex(), to_table, member.leaving)
    table.effects.transfers.append((player, member.transfer))


def _forget(table: Table, player: str) -> None:
    member = table.state.members.pop(player)
    if member.leaving and (member.presence or member.leaving != "asked"):
        table.effects.events.append(Departed(player, member.leaving))
