"""Who sits where. It all follows from the lots, so every process draws the same."""

import base64
import hmac
from collections.abc import Iterable
from math import ceil

from upcard.tournament.state import StageTable, TournamentDocument
from upcard_protocol.model import BOXES

# A finalist must have bet for themselves in one of the heat's last so many rounds.
RECENT_ROUNDS = 3
TABLE_ID_BYTES = 10


def heat(it: TournamentDocument) -> list[StageTable]:
    """Seat the heat at the fewest tables, as evenly filled as can be."""
    players = _by_lot(it, "heat seat", it.entrants)
    count = ceil(len(players) / BOXES)
    return [StageTable(_table_id(it, f"heat {at}"), players[at::count]) for at in range(count)]


def final(it: TournamentDocument) -> StageTable | None:
    merit = {
        player: (score.chips, score.staked)
        for table in it.heat
        for player, score in (table.result or {}).items()
        if score.out_in is None and score.last_bet > it.rounds - RECENT_ROUNDS
        if not (it.entrants[player].gave_up or it.entrants[player].disqualified)
    }
    best = sorted(_by_lot(it, "tie", merit), key=merit.__getitem__, reverse=True)[:BOXES]
    seated = _by_lot(it, "final seat", best)
    # The same finalists get the same id, so a tournament that goes back finds its final again.
    return (
        StageTable(_table_id(it, f"final {' '.join(seated)}"), seated) if len(seated) > 1 else None
    )


def _by_lot(it: TournamentDocument, purpose: str, players: Iterable[str]) -> list[str]:
    return sorted(players, key=lambda player: _lot(it, f"{purpose} {player}"))


def _table_id(it: TournamentDocument, name: str) -> str:
    return base64.b32encode(_lot(it, name)[:TABLE_ID_BYTES]).decode().lower()


def _lot(it: TournamentDocument, about: str) -> bytes:
    return hmac.digest(it.lots, about.encode(), "sha256")
