"""Reading an RDB file, the snapshot that Redis 7.0 and later write.

The libraries for this leave out streams, which hold the longer logs. The file is a header, a
sequence of records that each start with an opcode or a value's type, and a checksum.
"""

import mmap
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import anycrc

from upcard.errors import BadInput
from upcard.store.backups.redis_values import IndexValue, LogValue, Value, log_of_list

MAGIC = re.compile(rb"REDIS\d{4}|VALKEY\d{3}")
HEADER_BYTES, CHECKSUM_BYTES = 9, 8
SELECT_DATABASE, END = 254, 255
DELETED, SAME_FIELDS = 1, 2  # A stream entry's flags.
PLAIN_NODE = 1


def read_rdb(file: Path) -> Iterator[tuple[int, bytes, Value]]:
    """Each key, after its database's number. A type that Upcard never writes has the value None."""
    with file.open("rb") as raw, mmap.mmap(raw.fileno(), 0, access=mmap.ACCESS_READ) as data:
        reader, database = _RdbReader(data), 0
        try:
            _check_sum(data)
            while (code := reader.byte()) != END:
                if code == SELECT_DATABASE:
                    database = reader.length()
                elif code in _OPCODES:
                    _OPCODES[code](reader)
                elif code in _TYPES:
                    yield database, reader.string(), _TYPES[code](reader)
                else:
                    raise BadInput(
                        f"{file} has a record of type {code}, which is newer than this Upcard. "
                        "Have Redis load it, and then run `upcard restore` with no file."
                    )
        except (IndexError, KeyError, ValueError):
            raise BadInput(f"{file} is damaged or cut short.") from None


def _check_sum(data: mmap.mmap) -> None:
    """Raise `ValueError` if the checksum is wrong. With `rdbchecksum no` it is zero."""
    stated = int.from_bytes(data[-CHECKSUM_BYTES:], "little")
    with memoryview(data)[:-CHECKSUM_BYTES] as rest:
        if rest[-1] != END or stated not in (0, anycrc.Model("CRC64-REDIS").calc(rest)):
            raise ValueError


class _RdbReader:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._at = HEADER_BYTES

    def take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self._data):
            raise IndexError
        return self._data[self._at - count : self._at]

    def byte(self) -> int:
        return self.take(1)[0]

    def length(self) -> int:
        first = self.byte()
        if first < 0x80:
            return first if first < 0x40 else (first & 0x3F) << 8 | self.byte()
        return int.from_bytes(self.take({0x80: 4, 0x81: 8}[first]))

    def string(self) -> bytes:
        if self._data[self._at] < 0xC0:
            return self.take(self.length())
        if (encoding := self.byte() & 0x3F) < 3:
            return b"%d" % int.from_bytes(self.take(1 << encoding), "little", signed=True)
        packed, _ = self.length(), self.length()
        return _from_lzf(self.take(packed))

    def skip(self, layout: str, times: int = 1) -> None:
        """Pass over some fields.

        Each word of `layout` is `length`, `string` or a count of bytes.
        """
        for word in layout.split() * times:
            self.take(int(word)) if word.isdigit() else getattr(self, word)()

    def skip_each(self, layout: str) -> None:
        self.skip(layout, self.length())


def _from_lzf(packed: bytes) -> bytes:
    """Each step is a run of literal bytes, or a reference to bytes already given."""
    out, at = bytearray(), 0
    while at < len(packed):
        control, at = packed[at], at + 1
        if control < 32:
            out += packed[at : at + control + 1]
            at += control + 1
            continue
        count = control >> 5
        if count == 7:
            count, at = count + packed[at], at + 1
        count, back, at = count + 2, ((control & 0x1F) << 8 | packed[at]) + 1, at + 1
        start = len(out) - back
        out += (out[start : start + count] * (count // back + 1))[:count]  # The run may repeat.
    return bytes(out)


def _listpack(data: bytes) -> list[bytes]:
    """Each item is its encoding, its data, and then its own size, for reading backwards."""
    items, at = [], 6
    while (first := data[at]) != 0xFF:
        number, head, size = None, 1, 0
        if first < 0x80:
            number = first
        elif first < 0xC0:
            size = first & 0x3F
        elif first < 0xE0:
            head, number = 2, (((first & 0x1F) << 8 | data[at + 1]) ^ 0x1000) - 0x1000
        elif first < 0xF0:
            head, size = 2, (first & 0x0F) << 8 | data[at + 1]
        elif first == 0xF0:
            head, size = 5, int.from_bytes(data[at + 1 : at + 5], "little")
        else:
            head = {0xF1: 3, 0xF2: 4, 0xF3: 5, 0xF4: 9}[first]
            number = int.from_bytes(data[at + 1 : at + head], "little", signed=True)
        whole = head + size
        items.append(data[at + head : at + whole] if number is None else b"%d" % number)
        at += whole + 1 + sum(whole >= it for it in (2**7, 2**14 - 1, 2**21 - 1, 2**28 - 1))
    return items


def _list(reader: _RdbReader) -> LogValue | None:
    items: list[bytes] = []
    for _ in range(reader.length()):
        container, node = reader.length(), reader.string()
        items += [node] if container == PLAIN_NODE else _listpack(node)
    return log_of_list(items)


def _large_sorted_set(reader: _RdbReader) -> IndexValue:
    return IndexValue([(reader.string(), reader.take(8))[0] for _ in range(reader.length())])


def _hash(items: list[bytes]) -> dict[bytes, bytes]:
    return dict(zip(items[::2], items[1::2], strict=True))


def _stream(reader: _RdbReader, version: int) -> LogValue:
    entries: list[tuple[int, bytes]] = []
    for _ in range(reader.length()):
        first_position = int.from_bytes(reader.string()[:8])
        entries += _stream_node(first_position, iter(_listpack(reader.string())))
    reader.skip("length", 8)
    for _ in range(reader.length()):  # Consumer groups, which only other programs' streams have.
        reader.skip("string length length length")
        reader.skip_each("24 length")
        for _ in range(reader.length()):
            reader.skip("string 8" if version == 2 else "string 16")
            reader.skip_each("16")
        if version >= 5:
            reader.skip_each("16")
    if version >= 4:  # The ids that make a producer idempotent.
        reader.skip("length length")
        for _ in range(reader.length()):
            reader.string()
            reader.skip_each("string length length")
        reader.skip("length length")
    return LogValue(entries)


def _stream_node(first_position: int, items: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    """A node names its first entry's fields once. An entry's id is an offset from the first."""
    live, deleted, fields = map(int, islice(items, 3))
    list(islice(items, fields + 1))
    for _ in range(live + deleted):
        flags, offset, _sequence = map(int, islice(items, 3))
        values = fields if flags & SAME_FIELDS else 2 * int(next(items, b""))
        *_, value, _size = islice(items, values + 1)
        if not flags & DELETED:
            yield first_position + offset, value


def _skip_module(reader: _RdbReader) -> None:
    reader.length()
    while opcode := reader.length():
        reader.skip({1: "length", 2: "length", 3: "4", 4: "8", 5: "string"}[opcode])


def _skip_hash_with_expiries(reader: _RdbReader) -> None:
    reader.take(8)
    reader.skip_each("length string string")


_TYPES: dict[int, Callable[[_RdbReader], Value]] = {
    0: _RdbReader.string,
    2: lambda it: it.skip_each("string"),  # A set.
    4: lambda it: _hash([it.string() for _ in range(2 * it.length())]),
    5: _large_sorted_set,
    7: _skip_module,
    11: lambda it: it.skip("string"),  # A set of integers.
    16: lambda it: _hash(_listpack(it.string())),
    17: lambda it: IndexValue(_listpack(it.string())[::2]),
    18: _list,
    19: lambda it: _stream(it, 2),
    20: lambda it: it.skip("string"),  # A small set.
    21: lambda it: _stream(it, 3),
    24: _skip_hash_with_expiries,
    25: lambda it: it.skip("8 string"),  # A small hash with expiries.
    26: lambda it: _stream(it, 4),
    27: lambda it: _stream(it, 5),
}

_OPCODES: dict[int, Callable[[_RdbReader], None]] = {
    244: lambda it: it.skip("length", 3),  # A slot's size.
    245: lambda it: it.skip("string"),  # A library of functions.
    247: _skip_module,
    248: lambda it: it.skip("length"),  # The next key's idle time.
    249: lambda it: it.skip("1"),  # How often it is used.
    250: lambda it: it.skip("string", 2),  # A fact about the server.
    251: lambda it: it.skip("length", 2),  # A database's size.
    252: lambda it: it.skip("8"),  # The next key's expiry.
}
