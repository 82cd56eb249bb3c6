import pytest
from hypothesis import settings

from tests.support.archive import archive_url, open_archived, postgres  # noqa: F401
from tests.support.casino import Casino

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def casino(tmp_path):
    with Casino(tmp_path, "sqlite") as casino:
        yield casino


@pytest.fixture
def redis_casino(tmp_path):
    with Casino(tmp_path, "redis") as casino:
        yield casino


@pytest.fixture(params=["sqlite", "redis"])
def each_casino(request, tmp_path):
    with Casino(tmp_path, request.param) as casino:
        yield casino
