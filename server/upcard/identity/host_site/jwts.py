"""Checking a JWT from the host site. Only a server that takes them imports this, and PyJWT."""

import logging
from collections.abc import Sequence
from typing import Annotated, Any

import jwt
import msgspec
from msgspec import Meta, Struct

from upcard.identity.host_site.keys import ALGORITHMS, SiteKeys
from upcard.settings.model import Settings
from upcard_protocol.codes import ErrorCode, Refusal

SKEW_SECONDS = 60  # How far the site's clock may be ahead, for `nbf` and `iat`.

log = logging.getLogger(__name__)


class JwtClaims(Struct, frozen=True):
    sub: Annotated[str, Meta(min_length=1, max_length=255)]
    exp: float
    iat: float | None = None
    name: Any = None  # Of any type, since an unusable name is no reason to keep the player out.


class JwtChecker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._site = SiteKeys(settings.jwt_jwks_url) if settings.jwt_jwks_url else None

    async def claims(self, token: str, now: float) -> JwtClaims:
        try:
            given = await self._verified(token)
            name = given.get(self._settings.jwt_name_claim)
            claims = msgspec.convert(given | {"name": name}, JwtClaims)
            claims.sub.encode()  # JSON can spell half a surrogate pair, which is no text.
            if claims.exp <= now:  # PyJWT's leeway is meant for `nbf` and `iat` only.
                raise jwt.ExpiredSignatureError("Signature has expired")
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError) as error:
            log.info("A JWT was refused: %.200s", error)
            cause = "has expired" if isinstance(error, jwt.ExpiredSignatureError) else "isn't valid"
            raise Refusal(ErrorCode.BAD_TOKEN, f"Your sign-in {cause}. Sign in again.") from None
        return claims

    async def _verified(self, token: str) -> dict[str, Any]:
        site = self._site
        if site is None:
            return self._decode(token, self._settings.jwt_secret or "", ["HS256"])
        header = jwt.get_unverified_header(token)
        if header.get("alg") not in ALGORITHMS:
            raise jwt.InvalidAlgorithmError("The algorithm is not one for a public key")
        if not site.stale and (claims := self._by_any(site.keys, token, header)) is not None:
            return claims
        reached = await site.refresh()  # The site may have a new key.
        if (claims := self._by_any(site.keys, token, header)) is not None:
            return claims
        if reached or any(key.key_id == header.get("kid", "") for key in site.keys):
            raise jwt.InvalidSignatureError("No key from `jwt_jwks_url` signed it")
        raise Refusal(ErrorCode.UNAVAILABLE, "Your sign-in can't be checked just now. Please wait.")

    def _by_any(
        self, keys: list[jwt.PyJWK], token: str, header: dict[str, Any]
    ) -> dict[str, Any] | None:
        """The claims, if any of the keys signed them. Each key allows only its own algorithm."""
        for key in keys:
            if key.algorithm_name == header["alg"] and header.get("kid") in (None, key.key_id):
                try:
                    return self._decode(token, key, [key.algorithm_name])
                except jwt.InvalidSignatureError:
                    continue
        return None

    def _decode(
        self, token: str, key: jwt.PyJWK | str, algorithms: Sequence[str]
    ) -> dict[str, Any]:
        return jwt.decode(
            token,
            key,
            algorithms,
            audience=self._settings.jwt_audience,
            issuer=self._settings.jwt_issuer,
            leeway=SKEW_SECONDS,
            options={"require": ["sub", "exp", "aud"]},
        )
