"""What Redis holds under a key, and how that goes into another store. See redis/store.py."""

from functools import partial

from msgspec import Struct

from upcard.store.copying import MEMBERS_AT_ONCE, write_entries
from upcard.store.interface import Document, WholeStore
from upcard.store.numbering import ETAG_BYTES
from upcard.store.redis.commands.operations import plain_key
from upcard.store.redis.store import DIRECTORY, FORMAT_KEY, OWN_KEYS
from upcard.store.scan import for_each


class LogValue(Struct):
    entries: list[tuple[int, bytes]]


class IndexValue(Struct):
    members: list[bytes]


Value = bytes | LogValue | IndexValue | dict[bytes, bytes] | None


def log_of_list(items: list[bytes]) -> LogValue | None:
    """None for a list that Upcard did not write."""
    parts = [item.partition(b":") for item in items]
    if all(position.isdigit() and colon for position, colon, _ in parts):
        return LogValue([(int(position), entry) for position, _, entry in parts])
    return None


async def write_value(store: WholeStore, key: bytes, value: Value) -> None:
    name = plain_key(key)
    match value:
        case bytes() if key == FORMAT_KEY:
            await store.mark_format(int(value) if value.isdigit() else 0)
        case bytes() if not key.startswith(OWN_KEYS):
            await store.put(name, Document(value[:ETAG_BYTES], value[ETAG_BYTES:]))
        case LogValue(entries):
            await write_entries(store, name, entries)
        case IndexValue(members) if not DIRECTORY.fullmatch(name):
            texts = [member.decode(errors="replace") for member in members]
            await for_each(texts, partial(store.index_add, name), MEMBERS_AT_ONCE)
        case dict() if key.startswith(OWN_KEYS):
            await store.raise_epoch(int(value.get(b"epoch", 0)))
