"""The weighted degree kernel (Rätsch and Sonnenburg 2004)."""

from collections.abc import Sequence

from ... import _checks
from ..._batch import Packed
from ..._core.engine import Engine
from ..._core.kmers.positional import Positional
from ..._items import Items
from ..._run import Run
from ...alphabet import Alphabet
from ..compiled import CompiledKernel
from ._letters import alphabet_of, read


class WeightedDegree(CompiledKernel):
    """The k-mers that agree at the same position, each weighted 2(d - k + 1) / (d(d + 1)).

    k runs from 1 to the degree d. All strings must have one length. A k-mer that holds an
    ambiguous letter agrees with none.

    Parameters
    ----------
    degree : int
        d, up to 4,000.
    alphabet : "dna", "protein", Alphabet or None
        With None, any text or tokens are compared exactly, so case matters.

    Examples
    --------
    A, C and T agree, with weight 2/3 each, and AC with weight 1/3:

    >>> import convkern as ck
    >>> round(ck.WeightedDegree(2).pair("ACGT", "ACTT"), 4)
    2.3333
    """

    _in_logs = False

    def __init__(self, degree: int = 3, *, alphabet: str | Alphabet | None = "dna") -> None:
        self.degree = degree
        self.alphabet = alphabet
        self._check()

    def _check(self) -> None:
        _checks.integer("degree", self.degree, at_least=1, at_most=4000)
        alphabet_of(self.alphabet)

    def _prepare(self, items: Items, run: Run) -> Packed:
        batch = read(items, alphabet_of(self.alphabet))
        if (uneven := batch.lengths != batch.lengths[:1]).any():
            other = int(uneven.argmax())
            raise ValueError(
                f"{items.name(other)} has {batch.lengths[other]:,} letters and {items.name(0)} has "
                f"{batch.lengths[0]:,}, but WeightedDegree compares strings of one length; cut "
                "them to one window, and write gap marks, which are dropped, as N or X"
            )
        return batch

    def _engines(self, batch: Packed, run: Run) -> Sequence[Engine]:
        return [Positional(batch.data, int(self.degree))]
