"""Structured logs: one JSON object a line, on stderr."""

import logging

from pythonjsonlogger.msgspec import MsgspecFormatter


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
