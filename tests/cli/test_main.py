import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import convkern as ck


def start(line, **streams):
    command = [sys.executable, "-m", "convkern", *line.split()]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **streams)


def test_info_version_and_help(convkern):
    assert convkern("info").stdout.splitlines() == [f"{k}: {v}" for k, v in ck.info().items()]
    assert convkern("--version").stdout == f"convkern {ck.__version__}\n"
    listed = convkern("--help").stdout.partition("Commands:")[2].split()
    assert {"check", "gram", "info", "nearest", "plot"} <= set(listed)


@pytest.mark.parametrize("line", ["grm", "--nothing", "gram", "_common"])
def test_a_usage_error_is_one_line(convkern, line):
    assert len(convkern(line, status=2).stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "there is not enough memory"),
        (RuntimeError("two\nlines \x1b[2J"), r"RuntimeError: two lines \x1b[2J"),
    ],
)
def test_any_exception_is_one_line(convkern, monkeypatch, error, message):
    def fail():
        raise error

    monkeypatch.setattr(ck, "info", fail)
    assert convkern("info", status=1).stderr == f"Error: {message}\n"


@pytest.mark.parametrize(
    ("number", "word"), [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "terminated")]
)
def test_a_signal_stops_a_long_run_and_leaves_nothing(convkern, number, word):
    Path("long").write_text("ACGT" * 10**6 + "\n" + "AGGT" * 10**6)
    with start(
        "gram long --values log --threads 1 -o out.npz",
        # A shell's background jobs ignore SIGINT, and so would their children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stderr.readline().startswith("2 sequences")
            process.send_signal(number)
            assert process.wait(60) == 128 + number
        finally:
            process.kill()
        assert process.stderr.read() == f"Error: {word}\n"
    assert os.listdir() == ["long"]


def test_a_closed_pipe_is_one_line(convkern):
    Path("words").write_text("cat\nhat\nthat\n")
    reader, writer = os.pipe()
    os.close(reader)
    with start("gram words -o - --quiet", stdout=writer) as process:
        os.close(writer)
        assert process.communicate()[1] == "Error: the output was closed early\n"
    assert process.returncode == 141
