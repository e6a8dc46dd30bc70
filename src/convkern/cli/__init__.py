"""The command line. Each module here without an underscore defines a click `command`."""

import importlib
import pkgutil
from typing import Any

import click

import convkern as ck

from ._messages import plain_messages

__all__ = ["main"]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with plain_messages():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with plain_messages():
            return super().invoke(ctx)


@click.group("convkern", _Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(ck.__version__, message="convkern %(version)s")
def main() -> None:
    """Exact, fast kernels on sequences, time series and trees."""
