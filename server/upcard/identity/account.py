"""A player's account, as it is stored."""

import re
from typing import Any

from msgspec import Struct

from upcard.formats import Kind, Unpacker
from upcard_protocol.model import Departure, Notice, NoticeKind

NOTICES_KEPT = 20


class Receipt(Struct, array_like=True, frozen=True, gc=False):
    """The account's answer to a transfer, kept so that asking again gives the same answer."""

    transfer: str
    accepted: bool
    visit: int


class Listing(Struct, array_like=True, gc=False):
    """A table that may hold something of the player's."""

    visit: int  # Names the log of the rounds played there.
    sent: int = 0  # What was bought in on this visit. It matches the table's `bought_in`.
    receipt: Receipt | None = None  # A player has one transfer at a time at a table.
    listed_at: float = 0  # When the player last set out to join it.


class Token(Struct, array_like=True, frozen=True, gc=False):
    """One sign-in. The token itself is never stored."""

    hash: bytes
    expires_at: float | None = None


class Sanction(Struct, array_like=True, frozen=True, gc=False):
    """A ban or a mute."""

    reason: str
    since: float
    until: float | None


class Break(Struct, array_like=True, frozen=True, gc=False):
    """The player's latest break. One that the operator has ended has an `until` of 0."""

    since: float
    until: float
    revision: int  # It rises with each change, so that late news of an older one is ignored.


class SignOut(Struct, array_like=True, frozen=True, gc=False):
    """The latest time that the operator signed the player out everywhere."""

    at: float
    jwts_expire_by: float  # A JWT with no `iat` is refused if it expires by then.


class PaymentReceipt(Struct, array_like=True, frozen=True, gc=False):
    """The account's answer to its latest deposit or withdrawal."""

    action: str
    accepted: bool
    credits: int  # What the account held straight after the payment.


class Account(Struct, array_like=True, tag=3, gc=False):
    """It balances by itself: credits = issued + deposited - withdrawn - sent + received."""

    player: str
    name: str
    salt: bytes  # Turns the `key` of an `open` into a table id that nobody else can work out.
    tokens: list[Token]  # Oldest first.
    seen_at: float
    credits: int
    issued: int
    sent: int = 0
    received: int = 0
    login: str | None = None
    listings: dict[str, Listing] = {}  # By table.
    visits_begun: int = 0
    visits_logged: int = 0
    password_hash: str | None = None
    recovery_hash: bytes | None = None
    sub: str | None = None  # The host site's id for the player.
    departures: list[Departure] = []
    site_name: str | None = None  # The name in their last JWT, which they can't change.
    familiar: list[bytes] = []  # Hashes of the devices and addresses that gave the right password.
    deposited: int = 0  # The operator's deposits, in all.
    withdrawn: int = 0
    journal_position: int = 0
    retired: bool = False  # It is being deleted, and its totals may no longer change.
    visits_full_at: float = 0  # The token bucket that paces their visits.
    ban: Sanction | None = None
    mute: Sanction | None = None
    payment: PaymentReceipt | None = None
    last_change: str | None = None  # A hash of the request that last changed the password.
    no_gifts: bool = False  # Their `sub` had an earlier account, whose gifts had stopped.
    erased: bool = False
    former_sub: str | None = None  # The id of the link that led here before the erasure.
    last_break: Break | None = None
    sign_out: SignOut | None = None
    jwt_seconds: int = 0  # The longest life left in any JWT with no `iat` that they have used.
    notices: list[Notice] = []  # The notices that the player has yet to see.
    notices_made: int = 0
    # When they chose their name and their login. An erasure looks for them in nothing older.
    named_at: float = 0
    login_at: float = 0

    @property
    def is_guest(self) -> bool:
        return self.login is None and self.sub is None

    @property
    def is_abandoned(self) -> bool:
        """Nobody can ever open this account again, as when its guest has logged out."""
        return self.is_guest and not self.tokens

    @property
    def gets_gifts(self) -> bool:
        """Free credits stop once the operator's payments have given credits a worth elsewhere."""
        paid_by_site = self.deposited and (self.sub or self.former_sub)
        return not (self.withdrawn or paid_by_site or self.no_gifts)

    def set_login(self, login: str, now: float = 0) -> None:
        """A player who has chosen no name goes by their login, unless it is an e-mail address."""
        self.login, self.login_at = login, now
        if self.name == guest_name(self.player) and not has_email_address(login):
            self.set_name(login, now)

    def set_name(self, name: str, now: float) -> None:
        if name.casefold() != self.name.casefold():
            self.named_at = now
        self.name = name

    def note(self, kind: NoticeKind, now: float, **details: Any) -> None:
        """Keep a notice for the player, in the same commit as what it tells of."""
        self.notices_made += 1
        notice = Notice(self.notices_made, kind, int(now * 1000), **details)
        self.notices = [*self.notices, notice][-NOTICES_KEPT:]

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


def guest_name(player: str) -> str:
    return f"Guest {player[:4].upper()}"


def site_user_name(player: str) -> str:
    return f"Player {player[:4].upper()}"


def has_email_address(text: str) -> bool:
    return re.search(r"[^\s@]@[^\s@]+\.[^\s@]", text) is not None


ACCOUNTS = Kind("account", Account)

unpack_visit = Unpacker(Visit)


def log_key(table: str, player: str, visit: int) -> str:
    """Where a visit's rounds are logged. It shares the table's slot, and so its commits."""
    return f"log:{{{table}}}:{player}:{visit}"


def visits_key(player: str) -> str:
    return f"visits:{{{player}}}"
