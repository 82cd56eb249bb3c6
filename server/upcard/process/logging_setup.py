"""Structured logs: one JSON object a line, on stderr."""

import logging

from pythonjsonlogger.msgspec import MsgspecFormatter


class _NotTheClientsFault(logging.Filter):
    """uvicorn logs a text frame that isn't UTF-8 with a traceback. The client has its 1007."""

    def filter(self, record: logging.LogRecord) -> bool:
        return not (record.exc_info and isinstance(record.exc_info[1], UnicodeDecodeError))


def log_as_json(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        MsgspecFormatter(
            ["levelname", "name", "process", "message"],
            rename_fields={"levelname": "level", "name": "logger"},
            timestamp="time",
        )
    )
    # Libraries stay at warnings whatever the level: their debug lines show frames, with tokens.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("upcard").setLevel(level.upper())
    logging.getLogger("uvicorn.error").addFilter(_NotTheClientsFault())
