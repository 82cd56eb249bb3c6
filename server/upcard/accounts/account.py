"""A player's account, as it is stored."""

from msgspec import Struct

from upcard.formats import Unpacker


class Receipt(Struct, array_like=True, frozen=True, gc=False):
    """The account's answer to a transfer, kept so that asking again gives the same answer."""

    transfer: str
    accepted: bool
    visit: int


class Listing(Struct, array_like=True, gc=False):
    """A table that may hold something of the player's."""

    visit: int  # Names the log of the rounds played there.
    sent: int = 0  # Since the balance last came back. The table's `bought_in` must agree.
    receipt: Receipt | None = None  # A player has one transfer at a time at a table.


class Account(Struct, array_like=True, tag=1, gc=False):
    """It balances by itself: credits = issued - sent + received."""

    player: str
    name: str
    salt: bytes  # Turns the `key` of an `open` into a table id that nobody else can work out.
    token_hashes: list[bytes]
    seen_at: float
    credits: int
    issued: int
    sent: int = 0
    received: int = 0
    login: str | None = None
    listings: dict[str, Listing] = {}  # By table.
    visits_begun: int = 0
    visits_logged: int = 0

    def listing(self, table: str) -> Listing:
        """The table's listing, made now if there is none."""
        if table not in self.listings:
            self.visits_begun += 1
            self.listings[table] = Listing(self.visits_begun)
        return self.listings[table]


class Visit(Struct, array_like=True, tag=1, gc=False):
    """An entry in an account's log of the visits that are over, in the order that they ended."""

    table: str
    number: int
    ended_ms: int  # No round of this visit, or of any logged before it, is later.


unpack_account = Unpacker(Account)
unpack_visit = Unpacker(Visit)


def account_key(player: str) -> str:
    return f"account:{{{player}}}"


def visits_key(player: str) -> str:
    return f"visits:{{{player}}}"
