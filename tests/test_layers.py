"""Imports run one way, and users' code needs the public interface only."""

import ast
import re
from importlib.metadata import version
from importlib.util import resolve_name
from pathlib import Path

import pytest

import convkern as ck

ROOT = Path(__file__).parents[1]
LAYERS = [
    "__main__",
    "cli",
    "",  # convkern itself
    "sklearn plot store",
    "regular mapping gibbs",
    "definite mmd neighbors heuristics _blocks",
    "kernels",
    "kernel algebra",
    "io",
    "tree _brackets alphabet _strings _series _info",
    "_core",
    "_batch _items _values _run _params _checks _machine _warn",
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split(" ")}
PUBLIC = ["definite", "gibbs", "mapping", "plot", "regular", "sklearn", "store"]


def imports(path):
    """Yield the dotted names that a file imports from convkern, without that first part."""
    source = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        yield from re.findall(r"^from convkern\.(\S+) c?import", source, re.MULTILINE)
        return
    package = ".".join(path.relative_to(ROOT).parts[1:-1])
    for node in ast.walk(ast.parse(source)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        yield from (n.partition(".")[2] for n in names if n.partition(".")[0] == "convkern")


def test_imports_run_downwards():
    source = ROOT / "src" / "convkern"
    upwards = [
        (path.name, name)
        for path in source.rglob("*.p[yx]*")
        if path.suffix in (".py", ".pyx", ".pxd")
        for own in [path.relative_to(source).parts[0].partition(".")[0].replace("__init__", "")]
        for name in imports(path)
        if DEPTH.get(name.partition(".")[0], DEPTH[""]) < DEPTH[own]
    ]
    assert upwards == []


@pytest.mark.parametrize("folder", ["src/convkern/cli", "bench", "examples"])
def test_only_the_public_interface_is_used(folder):
    private = [
        (path.name, name)
        for path in (ROOT / folder).glob("*.py")
        for name in imports(path)
        if name.partition(".")[0] not in ("", "cli", *PUBLIC, *ck.__all__)
        or ("._" in name and not name.startswith("cli."))
    ]
    assert private == []


def test_oracles_import_nothing_from_convkern():
    oracles = list((ROOT / "tests" / "oracles").glob("*.py"))
    assert oracles and not [name for path in oracles for name in imports(path)]


def test_the_version_is_the_packages():
    assert ck.__version__ == version("convkern")
