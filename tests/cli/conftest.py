import pytest
from click.testing import CliRunner

from convkern.cli import main


@pytest.fixture
def convkern(tmp_path, monkeypatch):
    """Run a command line in an empty folder. A failure must be one line, and a success no error."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more, input=None, status=0):
        result = CliRunner().invoke(main, [*line.split(), *more], input, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        lines = result.stderr.splitlines()
        assert [line for line in lines if line.startswith("Error: ")] == (lines[-1:] * bool(status))
        return result

    return run
