"""One message to the host's server."""

import hashlib
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from upcard.formats import pack


class Delivery(NamedTuple):
    type: str
    at: float  # When the oldest thing that it tells of happened.
    data: object
    subject: object  # Its id is a hash of this, which stays the same if a name changes.
    has_more: bool  # Another may be waiting behind it.

    @property
    def id(self) -> str:
        return f"msg_{hashlib.sha256(pack((self.type, self.subject))).hexdigest()[:32]}"

    @property
    def body(self) -> bytes:
        timestamp = datetime.fromtimestamp(round(self.at, 3), UTC)
        return msgspec.json.encode({"type": self.type, "timestamp": timestamp, "data": self.data})
