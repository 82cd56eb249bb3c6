"""The host site's public keys, from its JWKS URL."""

import asyncio
import logging
from time import monotonic

from jwt import PyJWK, PyJWKClient, PyJWKSet

ALGORITHMS = (
    *("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    *("ES256", "ES384", "ES512", "EdDSA"),
)
FRESH_SECONDS = 300  # How long a withdrawn key may still be accepted.
PAUSE_SECONDS = 1.0  # The least time between fetches, however many JWTs ask for one.
TIMEOUT_SECONDS = 3.0

log = logging.getLogger(__name__)


class SiteKeys:
    """The last keys that were fetched. They are kept for as long as the key server is down."""

    def __init__(self, url: str) -> None:
        # Some providers' firewalls refuse urllib's own User-Agent.
        headers = {"User-Agent": "upcard"}
        self._client = PyJWKClient(
            url, cache_jwk_set=False, headers=headers, timeout=TIMEOUT_SECONDS
        )
        self._tried_at = -float("inf")
        self._fetch: asyncio.Task[bool] | None = None
        self.keys: list[PyJWK] = []

    @property
    def stale(self) -> bool:
        return monotonic() - self._tried_at > FRESH_SECONDS

    async def refresh(self) -> bool:
        """Fetch the keys. False if none came in time. Callers at one time share a fetch."""
        if self._fetch is None or self._fetch.done():
            self._fetch = asyncio.create_task(self._fetch_keys())
        done, _ = await asyncio.wait([self._fetch], timeout=PAUSE_SECONDS + TIMEOUT_SECONDS)
        return any(fetch.result() for fetch in done)

    async def _fetch_keys(self) -> bool:
        await asyncio.sleep(max(0, self._tried_at + PAUSE_SECONDS - monotonic()))
        try:
            listed = (await asyncio.to_thread(self._client.fetch_data))["keys"]
            found = [] if listed == [] else PyJWKSet(listed).keys  # PyJWKSet refuses [].
        except Exception as error:  # Whatever that server sent, the old keys stand.
            log.warning("No keys came from `jwt_jwks_url`: %s", error)
            return False
        finally:
            self._tried_at = monotonic()
        self.keys = [
            key
            for key in found
            if key.algorithm_name in ALGORITHMS and key.public_key_use in ("sig", None)
        ]
        return True
