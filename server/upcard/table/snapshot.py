"""Tables as documents: a snapshot that every change writes, and a roster that few do."""

from typing import Literal

from msgspec.structs import replace

from upcard.errors import Unreadable
from upcard.formats import AnnexedKind, Unpacker, pack_large
from upcard.settings.model import Settings
from upcard.table import terms
from upcard.table.batch import Entropy
from upcard.table.modes.cash import Cash
from upcard.table.modes.private import Private
from upcard.table.modes.tournament import TournamentPlay
from upcard.table.state import NOBODY, SEED_BYTES, Roster, TableState

Access = Literal["private", "unlisted", "listed"]


class Snapshot(TableState, tag=3):
    """A table, with the modes that it can be read in."""

    mode: Private | Cash | TournamentPlay


class _TableKind(AnnexedKind[TableState]):
    _unpack_roster = Unpacker(Roster, "roster")

    def annex_position(self, table: TableState) -> int:
        if table.roster == NOBODY:
            table.roster = NOBODY  # `snapshot_of` knows this one object, and then copies nothing.
        else:  # A migration or a `Draft` has left it in the snapshot.
            table.roster_version = 0
        return table.roster_version

    def attach(self, table: TableState, annex: bytes | None) -> None:
        try:
            table.roster = self._unpack_roster(annex or b"", self.annex_key(table.id))
        except Unreadable:  # It holds no credits, so its loss is no reason to stop the play.
            table.roster = Roster(barred=table.lately_barred) if table.lately_barred else NOBODY
            table.roster_version = table.roster_connected = 0


TABLES = _TableKind("table", Snapshot)


def snapshot_of(table: TableState) -> bytes:
    return pack_large(table if table.roster is NOBODY else replace(table, roster=NOBODY))


def new_table(
    settings: Settings,
    id: str,
    game: str,
    access: Access,
    *,
    host: str | None = None,
    standing: str | None = None,
    epoch: int = 0,
    cold_start: int = 0,
    now: float,
    entropy: Entropy,
) -> TableState:
    mode = Private() if access == "private" else Cash()
    rules = terms.offered_rules(settings, game)
    limits = terms.house_limits(settings, rules, mode.shared, settings.tables.get(standing or ""))
    seed, listed = entropy(SEED_BYTES), access == "listed"
    table = Snapshot(id, mode, listed, host, game, rules, limits, seed, epoch, cold_start, int(now))
    table.standing, table.opener = standing, host if access == "unlisted" else None
    return table
