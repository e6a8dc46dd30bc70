"""The two notations for trees, Penn brackets and Newick, read without recursion."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

MAX_NODES = 1_000_000
"""The most nodes that a tree may have. Depth and width have no limit of their own."""

TOO_LARGE = f"is above the limit of {MAX_NODES:,} nodes; split it into subtrees"

Make: TypeAlias = Callable[[str, list[Any]], Any]
"""Builds a node from its label and its finished children."""

_PENN = re.compile(r"\(\s*([^\s()]*)|([^\s()]+)|\)")
_NEWICK = re.compile(r"\[[^\]]*\]|'[^']*(?:''[^']*)*'|[^\s()\[\]':;,]+|\S")
_COMMENTS = r"(?:\s*\[[^\[\]]*\])*\s*"
_AFTER_NEWICK = re.compile(_COMMENTS)
_CLASS = re.compile(r"([^\s(][^\t\n]*)\t[ \t]*(?=[(\[])")
_SKIPPED = re.compile(r"(?:#|\*x\*).*")
_SKIPPED_LINE = re.compile("^" + _SKIPPED.pattern, re.MULTILINE)
_SPACE = re.compile(r"\s*")
_PLAIN_LABEL = re.compile(r"[^\s()]+")


class Malformed(ValueError):
    """A fault at an offset of the text. The message opens with its line and column."""

    def __init__(self, text: str, at: int, message: str) -> None:
        line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
        super().__init__(f"line {line}, column {column}: {message}")


def format_of(text: str) -> str:
    """Return "newick" if the first or the last line ends in a semicolon, and else "penn"."""
    text = _SKIPPED_LINE.sub("", text).strip()
    for line in (text.partition("\n")[0], text.rpartition("\n")[2]):
        _, semicolon, rest = line.rpartition(";")
        if semicolon and _AFTER_NEWICK.fullmatch(rest):
            return "newick"
    return "penn"


def fits_penn(label: str) -> bool:
    """Say whether Penn brackets, which have no quoting, can hold a label."""
    return _PLAIN_LABEL.fullmatch(label) is not None


def trees(text: str, format: str | None, make: Make) -> Iterator[tuple[int, str | None, Any]]:
    """Yield each tree's offset, the label that stands before it with a tab, and the tree."""
    read = _newick if (format or format_of(text)) == "newick" else _penn
    doubt = format is None and read is _penn
    end = 0
    while (start := _skip(_SPACE, text, end)) < len(text):
        opens_line = end == 0 or text.find("\n", end, start) >= 0
        labelled = _CLASS.match(text, start) if opens_line else None
        if not labelled and opens_line and _SKIPPED.match(text, start):
            end = _skip(_SKIPPED, text, start)
            continue
        at = labelled.end() if labelled else start
        tree, end = read(text, at, make)
        if doubt and is_bare_newick(text[at:end]):
            fault = "this looks like Newick without its final ';'; add that, or give format='penn'"
            raise Malformed(text, end, fault)
        doubt = False
        if tree is not None:
            yield start, labelled[1].strip() if labelled else None, tree


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def is_bare_newick(tree: str) -> bool:
    """Penn brackets would take `(a,b)` for one leaf. `(, ,)` and `(P ,)` are what they seem."""
    if not re.search(r"[^\s(,],", tree):
        return False
    try:
        _newick(tree + ";", 0, lambda *_: None)
    except Malformed:
        return False
    return True


def _penn(text: str, start: int, make: Make) -> tuple[Any, int]:
    """Return the tree that begins at `start`, and its end."""
    if text[start] == ")":
        raise Malformed(text, start, "this ')' closes nothing; remove it")
    if text[start] != "(":
        found = text[start : start + 30].partition("\n")[0]
        raise Malformed(
            text,
            start,
            f"found {found!r} outside the brackets; a tree is written as (S (A a) b), or in Newick "
            "as ((a)A,b)S; and in a file only a label and a tab may stand before it",
        )
    unclosed: list[tuple[str, list[Any]]] = []
    nodes = 0
    for token in _PENN.finditer(text, start):
        label, word = token.groups()
        if label is not None:
            unclosed.append((label, []))
        elif word is not None:
            if text[token.start() - 1] == "\n" and text.startswith("\t(", token.end()):
                break  # This is the next tree's label.
            unclosed[-1][1].append(make(word, []))
        else:
            label, children = unclosed.pop()
            if not label and not children:
                raise Malformed(text, token.start(), "these brackets are empty; give them a label")
            if not unclosed:
                wrapped = not label and len(children) == 1
                return children[0] if wrapped else make(label, children), token.end()
            unclosed[-1][1].append(make(label, children))
            continue
        nodes += 1
        if nodes > MAX_NODES:
            raise Malformed(text, start, f"this tree {TOO_LARGE} (or is a ')' missing?)")
    raise Malformed(text, start, f"the tree that begins here lacks {len(unclosed)} closing ')'")


def _newick(text: str, start: int, make: Make) -> tuple[Any, int]:
    """Return the tree that begins at `start`, or None if only comments are left, and its end."""
    # A node's parts come in this order, and each of them is optional.
    nothing, has_children, has_label, has_colon, has_length = range(5)
    unclosed: list[list[Any]] = []
    children: list[Any] = []
    label, state, nodes = "", nothing, 1
    for token in _NEWICK.finditer(text, start):
        word, at = token[0], token.start()
        if word[0] == "[" and len(word) > 1:
            continue
        if word in ("[", "'"):
            raise Malformed(text, at, f"this {word} is never closed")
        if state == has_colon:
            try:
                float(word)
            except ValueError:
                raise Malformed(text, at, f"{word[:30]!r} is not a branch length") from None
            state = has_length
        elif word == "(" and state == nothing:
            unclosed.append([])
        elif word in (",", ")") and unclosed:
            unclosed[-1].append(make(label, children))
            children, state = ([], nothing) if word == "," else (unclosed.pop(), has_children)
            label = ""
        elif word == ";" and not unclosed and state != nothing:
            return make(label, children), token.end()
        elif word == ":" and state < has_colon:
            state = has_colon
        elif word[0] not in "(),:;]" and state < has_label:
            label = word[1:-1].replace("''", "'") if word[0] == "'" else word
            state = has_label
        else:
            raise Malformed(text, at, _unexpected(word, len(unclosed)))
        nodes += word in ("(", ",")
        if nodes > MAX_NODES:
            raise Malformed(text, start, f"this tree {TOO_LARGE}")
    if not unclosed and state == nothing:
        return None, len(text)
    lacking = f"{len(unclosed)} closing ')'" if unclosed else "its final ';'"
    raise Malformed(text, start, f"the Newick tree that begins here lacks {lacking}")


def _unexpected(word: str, depth: int) -> str:
    if word == ";":
        return f"the Newick tree ends here, but lacks {depth} closing ')'" if depth else "stray ';'"
    if word in (",", ")"):
        return f"this {word!r} is outside the brackets of the Newick tree; is a '(' missing?"
    return (
        f"{word[:30]!r} cannot stand here in a Newick tree; separate nodes with ',', end each "
        "tree with ';', and put a label that has spaces or brackets in single quotes"
    )
