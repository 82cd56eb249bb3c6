"""The statistics of a game session."""

from upcard.players.session import Session
from upcard.store.interface import Store

CHECKPOINT_ROUNDS = 100


async def checkpoint(store: Store, session: Session) -> None:
    pass
