"""Files of trees."""

from .._brackets import Malformed
from ..tree import Tree, _parse_all
from ._text import PathLike, lines, name_of
from .records import Records


def read_trees(path: PathLike, *, format: str | None = None) -> Records[Tree]:
    """Read a file of trees in Penn brackets or in Newick.

    A tree may take one line or many. A label and a tab may stand before every tree; those labels
    become `labels`. Lines between trees that begin with ``#`` are skipped. The trees themselves
    are read as by `Tree.parse`.

    Parameters
    ----------
    path : str or path
        The file may be compressed. "-" is standard input.
    format : "penn" or "newick", optional
        By default, the file is Newick if its first or its last line ends in a semicolon.

    Returns
    -------
    Records of Tree
        Its `ids` number the trees from 1.

    Raises
    ------
    ValueError
        With the line and column of the first fault.

    Examples
    --------
    >>> import convkern as ck, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "questions.tsv")
    ...     _ = path.write_text("HUM\\t(S (WP who) (VBD won))\\nLOC\\t(S (WRB where))\\n")
    ...     X = ck.read_trees(path)
    >>> X.labels, X[1]
    (['HUM', 'LOC'], Tree.parse('(S (WRB where))'))
    """
    parts, last = [], 1
    for number, line in lines(path):
        # Blank lines are put back, so that an offset in the text gives the line in the file.
        parts += ["\n" * (number - last), line]
        last = number
    text = "".join(parts)
    trees: list[Tree] = []
    labels: list[str] = []
    try:
        if text.lstrip()[:6].upper() == "#NEXUS":
            raise Malformed(text, text.index("#"), "this is a NEXUS file; export it as Newick")
        for at, label, tree in _parse_all(text, format):
            if trees and (label is not None) != bool(labels):
                has, first = ("no label", "one") if label is None else ("a label", "none")
                fault = f"this tree has {has}, but the first has {first}; label all or none"
                raise Malformed(text, at, fault)
            trees.append(tree)
            if label is not None:
                labels.append(label)
    except Malformed as error:
        raise ValueError(f"{name_of(path)}, {error}") from None
    if not trees:
        raise ValueError(f"{name_of(path)} holds no trees")
    return Records(trees, labels=labels or None)
