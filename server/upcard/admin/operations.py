"""An operation of the API is a method. Its annotations say what it takes and gives.

A parameter that the path names comes from there, `body` is the JSON body, `idempotency_key` is that
header, and the rest come from the query string.
"""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import parse_qsl, unquote

import msgspec
from starlette.requests import Request

from upcard.admin.problems import Problem, bad_request
from upcard_protocol.codec import UNREADABLE

MOST_BODY_BYTES = 16_384
REQUIRED = inspect.Parameter.empty

Method = Callable[..., Awaitable[object]]
H = TypeVar("H", bound=Method)


class Parameter(NamedTuple):
    name: str
    place: Literal["path", "query", "header", "body"]
    type: Any
    default: object

    @property
    def label(self) -> str:
        return self.name.title().replace("_", "-") if self.place == "header" else self.name


@dataclass
class ApiOperation:
    method: str
    path: str
    handler: Method
    parameters: list[Parameter]
    gives: Any

    async def call(self, request: Request) -> object:
        known = [it.name for it in self.parameters if it.place == "query"]
        for name, _ in _query(request):
            if name not in known:
                takes = ", ".join(known) or "none"
                raise bad_request(f"{name[:40]!r} is not a query parameter. This takes: {takes}.")
        return await self.handler(**{it.name: await _read(it, request) for it in self.parameters})


def operation(method: str, path: str, gives: type | None = None) -> Callable[[H], H]:
    """Mark a method as an operation. `gives` is the answer's type, if it makes its own response."""

    def mark(handler: H) -> H:
        handler.__dict__["route"] = (method, path, gives)
        return handler

    return mark


def operations_of(*owners: object) -> list[ApiOperation]:
    return [
        _operation(getattr(owner, name), *member.route)
        for owner in owners
        for name, member in vars(type(owner)).items()
        if hasattr(member, "route")
    ]


def _operation(handler: Method, method: str, path: str, gives: type | None) -> ApiOperation:
    signature, parameters = inspect.signature(handler), []
    places: dict[str, Literal["header", "body"]] = {"idempotency_key": "header", "body": "body"}
    for name, it in signature.parameters.items():
        in_path = f"{{{name}}}" in path
        place = "path" if in_path else places.get(name, "query")
        parameters.append(Parameter(name, place, it.annotation, it.default))  # type: ignore[arg-type]
    return ApiOperation(method, path, handler, parameters, gives or signature.return_annotation)


async def _read(parameter: Parameter, request: Request) -> object:
    if parameter.place == "body":
        return await _read_body(parameter, request)
    what = f"The {parameter.place} parameter `{parameter.label}`"
    try:
        texts = _texts(parameter, request)
    except UnicodeDecodeError:
        raise bad_request(f"{what} is not UTF-8.") from None
    if len(texts) > 1:
        raise bad_request(f"{what} is given more than once.")
    if not texts:
        if parameter.default is REQUIRED:
            raise bad_request(f"{what} is required.")
        return parameter.default
    try:
        return msgspec.convert(texts[0], given_type(parameter), strict=False)
    except msgspec.ValidationError as error:
        raise bad_request(f"{what}: {error}.") from None


def _texts(parameter: Parameter, request: Request) -> list[str]:
    """Starlette would replace bytes that aren't UTF-8, so that two `sub`s could become one."""
    if parameter.place == "query":
        return [text for name, text in _query(request) if name == parameter.name]
    if parameter.place == "path":
        sent = request.path_params[parameter.name].encode("latin-1")
        return [unquote(sent, errors="strict")]
    texts = request.headers.getlist(parameter.label)
    # A header is only checked. It stays in Latin-1, since stored payments are found by its hash.
    for text in texts:
        text.encode("latin-1").decode()
    return texts


def _query(request: Request) -> list[tuple[str, str]]:
    try:
        query = request.scope["query_string"].decode()
        return parse_qsl(query, keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise bad_request("The query is not UTF-8.") from None


def given_type(parameter: Parameter) -> Any:
    """A parameter's type, without the None that stands for leaving it out."""
    return parameter.type.__args__[0] if parameter.default is None else parameter.type


async def _read_body(parameter: Parameter, request: Request) -> object:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MOST_BODY_BYTES:
            raise Problem(413, "too_big", f"A body can have {MOST_BODY_BYTES:,} bytes at most.")
    if not body:
        if parameter.default is REQUIRED:
            raise bad_request("This needs a JSON body.")
        return parameter.default
    try:
        return msgspec.convert(_decode(body.decode("utf-8-sig")), given_type(parameter))
    except UNREADABLE as error:
        raise bad_request(f"The body: {error}.") from None


def _number(text: str) -> float:
    """To JSON Schema, 250.0 is an integer."""
    return int(number) if (number := float(text)).is_integer() else number


_decode = msgspec.json.Decoder(float_hook=_number).decode
