"""From options and reference items to a kernel."""

import inspect
import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import click
import numpy as np

import convkern as ck


@dataclass(frozen=True)
class _Entry:
    name: str
    """The class in `convkern`."""
    takes: str
    needs_letters: bool = False
    """Whether it has tables over its alphabet, so that text needs a list of its letters."""


KERNELS = {
    "pair-hmm": _Entry("PairHMM", "sequences", needs_letters=True),
    "soft-edit": _Entry("SoftEdit", "sequences"),
    "local-alignment": _Entry("LocalAlignment", "sequences", needs_letters=True),
    "global-alignment": _Entry("GlobalAlignment", "series"),
    "spectrum": _Entry("Spectrum", "sequences"),
    "mismatch": _Entry("Mismatch", "sequences", needs_letters=True),
    "gapped-kmer": _Entry("GappedKmer", "sequences"),
    "subsequence": _Entry("Subsequence", "sequences"),
    "weighted-degree": _Entry("WeightedDegree", "sequences"),
    "subset-tree": _Entry("SubsetTree", "trees"),
    "subtree": _Entry("Subtree", "trees"),
    "partial-tree": _Entry("PartialTree", "trees"),
    "elastic-tree": _Entry("ElasticTree", "trees"),
}
_USUAL = {
    "protein": "local-alignment",
    "dna": "local-alignment",
    "text": "soft-edit",
    "series": "global-alignment",
    "trees": "subset-tree",
}


@dataclass(frozen=True)
class Choice:
    """A kernel, with the options that give it again without looking at any data."""

    kernel: ck.Kernel
    options: list[str]
    usual_width: float | str


def kind_of(items: Sequence[Any]) -> str:
    """Return "sequences", "series" or "trees"."""
    if isinstance(items[0], str):
        return "sequences"
    return "series" if isinstance(items[0], np.ndarray) else "trees"


def choose(
    name: str | None, assignments: Sequence[str], alphabet: str, reference: Sequence[Any]
) -> Choice:
    """Return the kernel that the options ask for. What they leave open comes from `reference`."""
    kind, given = kind_of(reference), _parameters(assignments)
    if "alphabet" in given:
        if alphabet != "auto":
            raise click.UsageError("give --alphabet or -p alphabet=..., not both")
        if given["alphabet"] in ("auto", "protein", "dna", "text", None):
            alphabet = given.pop("alphabet") or "text"
        else:
            alphabet = "text"
    if kind != "sequences" and alphabet != "auto":
        raise click.UsageError(f"an alphabet is for sequences, but the input holds {kind}")
    if kind == "sequences" and alphabet == "auto":
        alphabet = _guess_alphabet(reference)
    name = name or _USUAL[alphabet if kind == "sequences" else kind]
    entry = KERNELS[name]
    # With a table as its local kernel, time warping takes strings.
    takes = "sequences" if isinstance(given.get("local"), list) else entry.takes
    if takes != kind:
        raise ValueError(
            f"{name} takes {takes}, but the input is read as {kind}; "
            "choose another --kernel, or say what the input is with --format"
        )

    build = getattr(ck, entry.name)
    known = list(inspect.signature(build).parameters)
    if unknown := [key for key in given if key not in known]:
        raise ValueError(
            f"{name} has no parameter {unknown[0]!r}; its parameters are {', '.join(known)}"
        )
    if kind == "series" and given.get("sigma", "median") == "median":
        given["sigma"] = ck.median_sigma(reference)
    if alphabet == "text" and entry.needs_letters and "alphabet" not in given:
        given["alphabet"] = "".join(sorted(set().union(*reference)))

    options, arguments = ["--kernel", name], dict(given)
    if "alphabet" in given:
        arguments["alphabet"] = ck.Alphabet(given["alphabet"])
    elif kind == "sequences":
        options += ["--alphabet", alphabet]
        arguments["alphabet"] = None if alphabet == "text" else alphabet
    for key, value in given.items():
        plain = isinstance(value, str) and _value(key, value.strip()) == value
        options += ["-p", f"{key}={value if plain else json.dumps(value, separators=(',', ':'))}"]
    # Sums over alignments need a width that grows with length. Counts do not, and at the median
    # width their matrices are far from positive definite.
    return Choice(build(**arguments), options, "median" if hasattr(build, "posterior") else 1.0)


def _parameters(assignments: Sequence[str]) -> dict[str, Any]:
    given = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not key:
            raise click.UsageError(f"-p takes NAME=VALUE, not {assignment!r}")
        key = key.replace("-", "_")
        if key in given:
            raise click.UsageError(f"-p {key} is given twice")
        given[key] = _value(key, text)
    return given


def _value(key: str, text: str) -> Any:
    """Read a number, a truth value, none, JSON, or else a word. Nothing is evaluated."""
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in words:
        return words[text.lower()]
    if text.startswith(("[", '"')):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise click.UsageError(f"-p {key} is not valid JSON, as in [[0,1],[1,0]]") from None
    if key != "alphabet":
        for number in (int, float):
            with suppress(ValueError):
                return number(text)
    return text


def _guess_alphabet(reference: Sequence[str]) -> str:
    """A few stray letters do not make a corpus text: the kernel will point them out."""
    sample = "".join(item[:2000] for item in reference[:: max(1, len(reference) // 500)])
    counts = Counter(sample)
    total = len(sample) - sum(counts[mark] for mark in "-.~*")

    def share(letters: str) -> float:
        return sum(counts[letter] for letter in letters) / total if total else 1.0

    def in_any_case(letters: str) -> float:
        return share(letters + letters.lower())

    bases, capitals = in_any_case("ACGTUN"), "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    if bases >= 0.9 or (bases >= 0.75 and in_any_case("ACGTUNRYSWKMBDHV") == 1):
        return "dna"
    if share(capitals) >= 0.9 and not counts[" "]:
        return "protein"
    # Words in lower case are spelt with amino acids too, but use the letters that proteins avoid.
    if total >= 100 and in_any_case(capitals) == 1 and in_any_case("BJOUZ") < 0.01:
        return "protein"
    return "text"
