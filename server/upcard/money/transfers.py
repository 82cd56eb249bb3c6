"""The account's step in a transfer. `table/transfers.py` has the table's steps around it."""

from upcard.identity.account import ACCOUNTS, Account, Receipt
from upcard.money.journal import AppliedTransfer, next_entry
from upcard.settings.model import Settings
from upcard.store import documents
from upcard.store.documents import Draft
from upcard.store.interface import Store
from upcard.table.member import Transfer
from upcard.table.snapshot import TABLES
from upcard_protocol.model import Departure

DEPARTURES_KEPT = 5


async def answer_transfer(
    store: Store, settings: Settings, table: str, player: str, transfer: Transfer
) -> Receipt | None:
    """Apply or decline a table's transfer, once. None if the table has closed it already.

    The order is what makes this safe to run twice, or after a long pause. The account is read
    *before* the transfer is confirmed to be open, and a transfer closes only after a write to
    the account, so an attempt that is out of date always fails its compare-and-set.
    """

    async def apply(draft: Draft[Account]) -> Receipt | None:
        # A deleted account held nothing here.
        if (account := draft.value) is None or account.retired:
            return Receipt(transfer.id, False, 0)
        listing = account.listings.get(table)
        if listing and listing.receipt and listing.receipt.transfer == transfer.id:
            return listing.receipt
        state = await documents.get(store, TABLES, table)
        member = state.members.get(player) if state else None
        if state is None or member is None or member.transfer != transfer:
            return None
        has_room = len(account.listings.keys() - {table}) < settings.tables_per_player
        affordable = transfer.to_table <= account.credits
        accept = transfer.to_table <= 0 or (affordable and (has_room or member.bought_in > 0))
        if accept and transfer.to_table:
            entry = AppliedTransfer(table, state.version, transfer.id, transfer.to_table)
            draft.appends.append(next_entry(player, account, entry, store.now()))
        return _record(account, table, transfer, accept, store.now())

    # Leaving must work in a full store, since the sweep makes room by deleting those who have left.
    writer = store.reserve if transfer.to_table <= 0 else store
    return await documents.update(writer, ACCOUNTS, player, apply)


def _record(account: Account, table: str, transfer: Transfer, accept: bool, now: float) -> Receipt:
    listing, amount = account.listing(table), transfer.to_table
    listing.receipt = Receipt(transfer.id, accept, listing.visit)
    if accept:
        account.credits -= amount
        account.sent += max(amount, 0)
        account.received += max(-amount, 0)
        listing.sent = listing.sent + amount if amount > 0 else 0
    if transfer.reason:
        account.departures = [it for it in account.departures if it.table != table]
    if transfer.reason and transfer.reason != "asked":
        departure = Departure(table, transfer.reason, -amount, int(now * 1000))
        account.departures = [*account.departures, departure][-DEPARTURES_KEPT:]
        account.note("departure", now, amount=-amount, reason=transfer.reason, table=table)
    return listing.receipt
