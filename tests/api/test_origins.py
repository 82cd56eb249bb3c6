import pytest
from starlette.datastructures import Headers

from upcard.api.origins import Origins


@pytest.mark.parametrize(
    ("origin", "host", "allowed"),
    [
        ("https://example.com", "example.com:443", True),
        ("https://example.com:443", "example.com", True),
        ("http://example.com", "example.com:80", True),
        ("https://example.com", "example.com:80", True),
        ("https://example.com", "EXAMPLE.com.", True),
        ("http://[::1]:8000", "[::1]:8000", True),
        ("https://[2001:db8::1]", "[2001:DB8::1]:443", True),
        ("https://friend.example", "example.com", True),
        ("https://xn--bcher-kva.example", "example.com", True),
        ("http://friend.example", "example.com", False),
        ("http://example.com", "example.com:443", False),
        ("https://example.com:8443", "example.com", False),
        ("https://example.com", "example.com:8443", False),
        ("https://example.com.stranger.example", "example.com", False),
        ("https://example.com:99999", "example.com", False),
        ("null", "null", False),
        ("", "", False),
    ],
)
def test_an_origin_is_the_same_however_it_is_written(origin, host, allowed):
    origins = Origins(["HTTPS://Friend.example:443/", "https://bücher.example"])
    assert origins.allow(Headers({"origin": origin, "host": host})) is allowed


def test_a_proxy_may_name_the_host():
    headers = {"origin": "https://example.com", "host": "127.0.0.1:8000"}
    assert not Origins([]).allow(Headers(headers))
    assert Origins([]).allow(Headers(headers | {"x-forwarded-host": "example.com, inner"}))
