"""Announcements: what the host's server is told of, besides rounds.

Each is a log of one entry, added by the commit that makes it true. It stays until it has been
delivered (`jobs/webhooks`), or is as old as the oldest round that is kept.
"""

from typing import Any, Literal

from msgspec import Struct

from upcard.formats import Unpacker, pack
from upcard.store.ids import new_id
from upcard.store.interface import Append

ANNOUNCEMENTS = "announcement:"

Topic = Literal["tournament.finished", "break.started"]


class StoredAnnouncement(Struct, array_like=True, tag=3):
    topic: Topic
    at: float
    data: dict[str, Any]


unpack_announcement = Unpacker(StoredAnnouncement)


def announcement(tag: str, topic: Topic, at: float, data: dict[str, Any]) -> Append:
    """An announcement, as an append for a commit of the document whose id is `tag`.

    An erasure doesn't reach `data`, so it names people only by id. As it is delivered, each object
    in it that has a `player` gains their `sub` and `name`.
    """
    return f"{ANNOUNCEMENTS}{{{tag}}}:{new_id(12)}", 1, pack(StoredAnnouncement(topic, at, data))
