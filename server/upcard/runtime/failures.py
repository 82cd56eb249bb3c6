"""What a client is told when its request fails."""

import logging

from upcard.errors import Unreadable
from upcard.store.interface import Unavailable
from upcard_protocol.codes import ErrorCode, Refusal
from upcard_protocol.replies import Error
from upcard_protocol.requests import Command, Query, Request

log = logging.getLogger(__name__)


def refusal_for(error: BaseException) -> Refusal:
    """The refusal to send for an error. It also logs an error that is the server's own fault."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Unavailable):
        cause = f"The {error.part} is unavailable."
        return Refusal(ErrorCode.UNAVAILABLE, f"{cause} Send the same again.")
    if isinstance(error, Unreadable):
        log.error(
            "a stored document is damaged, and was left as it is", extra={"cause": str(error)}
        )
        return Refusal(ErrorCode.DAMAGED, "Stored data can't be read. It is kept for the operator.")
    log.error("a request failed", exc_info=error)
    return Refusal(ErrorCode.INTERNAL, "The server failed to handle this.")


def error_reply(refusal: Refusal, request: Request) -> Error:
    return Error(
        request.seq if isinstance(request, Command) else None,
        refusal.code,
        refusal.message,
        request.id if isinstance(request, Query) else None,
        str(request.__struct_config__.tag),
        refusal.detail,
        refusal.values,
    )
