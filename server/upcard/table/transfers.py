"""The table's side of moving credits from and to an account.

The two are separate documents, so a transfer is a saga of three commits, and any process can
carry on from wherever another died:

1. The table commits an intent (`begin`).
2. The account applies or declines it, and keeps a receipt (`money/transfers.py`).
3. The table closes the intent with that answer (`close`).
"""

from upcard.table.batch import Batch
from upcard.table.member import Transfer
from upcard.table.messages import TransferAnswered
from upcard.table.state import TableState

ID_BYTES = 10


def begin(table: TableState, player: str, to_table: int, batch: Batch) -> None:
    """Open a transfer.

    Credits going home leave the balance now, and a buy-in waits for its answer.
    """
    member = table.members[player]
    member.transfer = Transfer(batch.entropy(ID_BYTES).hex(), to_table, member.leaving)
    member.purse.balance += min(to_table, 0)
    batch.transfers.append((player, member.transfer))


def take_up(table: TableState, batch: Batch) -> None:
    """See to every open transfer, in case the process that began it has died."""
    batch.transfers += [(who, it.transfer) for who, it in table.members.items() if it.transfer]


def close(table: TableState, answer: TransferAnswered) -> bool:
    """Apply the account's answer. False if another process has closed the transfer already."""
    member, amount = table.members.get(answer.player), answer.transfer.to_table
    if member is None or member.transfer != answer.transfer:
        return False
    member.transfer = None
    if amount <= 0:
        table.paid_out -= amount
    elif answer.accepted:
        table.paid_in += amount
        member.purse.add(amount)
        member.bought_in += amount
        member.visit = answer.visit
    return True
