"""Errors and warnings as plain lines on standard error."""

import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

# The library's remedies name Python calls. These are the same remedies as options.
_AS_OPTIONS = {
    r"(normalise with )?k\.normalized\(width=ck\.median_width\(k, X\)\)": (
        "--values normalized --width median"
    ),
    r"\blog=True": "--values log",
    r"\balphabet='(dna|protein)'": r"--alphabet \1",
    r"give the width as a number": "give --width NUMBER",
    r"give sigma as a number": "give -p sigma=NUMBER",
    r"use the format 'lines'": "use --format lines",
    r"convkern\.store\.gram \((-o OUT\.zarr)\)": r"\1",
    r"convkern\.nearest\b": "convkern nearest",
}


class _Failure(click.ClickException):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(_line(message))
        self.exit_code = status  # type: ignore[misc]


class _Terminated(BaseException):
    """SIGTERM as an exception, so that a half-written file is removed on the way out."""


def say(message: str) -> None:
    """Print a line on standard error."""
    click.echo(_printable(message), err=True)


@contextmanager
def plain_messages() -> Iterator[None]:
    """Show each warning once, and turn any exception into one that click shows as a line."""
    shown: set[str] = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            say(f"Warning: {_line(str(message))}")

    try:
        with warnings.catch_warnings(), _catching_sigterm():
            warnings.simplefilter("always", UserWarning)
            warnings.showwarning = show
            yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        hint = f" (see '{error.ctx.command_path} --help')" if error.ctx else ""
        raise _Failure(error.format_message() + hint, 2) from None
    except (click.ClickException, click.exceptions.Exit):
        raise
    except (KeyboardInterrupt, click.Abort):
        raise _Failure("interrupted", 128 + signal.SIGINT) from None
    except _Terminated:
        raise _Failure("terminated", 128 + signal.SIGTERM) from None
    except OSError as error:
        _abandon_stdout()
        if isinstance(error, BrokenPipeError):
            raise _Failure("the output was closed early", 128 + signal.SIGPIPE) from None
        where = f"{error.filename}: " if error.filename else ""
        raise _Failure(where + (error.strerror or str(error))) from None
    except MemoryError as error:
        raise _Failure(str(error) or "there is not enough memory") from None
    except (ValueError, TypeError, OverflowError, ImportError) as error:
        raise _Failure(str(error)) from None
    except Exception as error:
        raise _Failure(f"{type(error).__name__}: {error}") from None


def _abandon_stdout() -> None:
    """Python flushes standard output as it exits, and would report the same failure again."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


@contextmanager
def _catching_sigterm() -> Iterator[None]:
    def terminate(*_: Any) -> None:
        raise _Terminated

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _line(message: str) -> str:
    for pattern, option in _AS_OPTIONS.items():
        message = re.sub(pattern, option, message)
    return _printable(" ".join(message.split()))


def _printable(text: str) -> str:
    """A file's name or content must not reach the terminal as control codes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
