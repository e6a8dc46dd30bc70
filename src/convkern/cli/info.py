"""``convkern info``."""

import click

import convkern as ck


@click.command("info")
def command() -> None:
    """Show the version, SIMD level, OpenMP and threads."""
    for name, value in ck.info().items():
        click.echo(f"{name}: {value}")
