import pytest
from click.testing import CliRunner

from tests.support.counting import counting_store  # noqa: F401
from upcard.cli import main


@pytest.fixture
def run(tmp_path):
    """`run("verify", text)` runs the command on a file with that text. It must not crash."""

    def run(command, content, *options):
        file = tmp_path / "rounds"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(main, [command, str(file), *options], catch_exceptions=False)

    return run
