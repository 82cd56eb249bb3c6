"""The table's side of moving credits from and to an account.

The two are separate documents, so a transfer is three commits, and any process can carry on
from wherever another died:

1. The table commits an intent (`begin_buy_in`, `begin_cash_out`).
2. The account applies or declines it, and keeps a receipt (`Accounts.apply_transfer`).
3. The table closes the intent with that receipt (`close`).
"""

from upcard.accounts.account import Receipt
from upcard.store.ids import new_id
from upcard.table import rounds
from upcard.table.state import Member, Transfer
from upcard.table.table import Table


def begin_buy_in(member: Member, amount: int) -> None:
    member.transfer = Transfer(new_id(16), amount)


def begin_cash_out(table: Table, player: str, member: Member) -> None:
    if not member.bought_in:  # The account has nothing to learn.
        del table.state.members[player]
        return
    member.transfer = Transfer(new_id(16), -member.balance)
    member.balance = 0


def close(table: Table, player: str, receipt: Receipt) -> None:
    state = table.state
    member = state.members.get(player)
    if member is None or member.transfer is None or member.transfer.id != receipt.transfer:
        return  # Another process closed it.
    amount = member.transfer.to_table
    if amount <= 0:
        state.paid_out -= amount
        del state.members[player]
    elif receipt.accepted:
        state.paid_in += amount
        member.balance += amount
        member.bought_in += amount
        member.bought_in_since_bet += amount
        member.visit = receipt.visit
        member.seq += 1
        rounds.refresh_options(table, player)
    member.transfer = None
    table.changed = True
