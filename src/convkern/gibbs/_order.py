"""The order in which variables are summed out, which decides how large the tables become."""

import heapq
import math
from collections.abc import Iterator, Sequence

MAX_ENTRIES = 2**25
"""The most entries of any one table. A step holds about three such tables, of 268 MB each."""


def check_size(size: int, what: str, remedy: str) -> None:
    """Refuse a table of more than `MAX_ENTRIES`."""
    if size > MAX_ENTRIES:
        shown = f"{size:,}" if size < 10**18 else f"about 10^{math.log10(size):.0f}"
        raise ValueError(
            f"{what} needs a table of {shown} entries, above the limit of {MAX_ENTRIES:,}; {remedy}"
        )


class _Graph:
    """Who shares a table with whom, and the size of the table that summing out each would take."""

    def __init__(self, sizes: Sequence[int], scopes: Sequence[Sequence[int]]) -> None:
        self.sizes = sizes
        self.near: dict[int, set[int]] = {v: set() for scope in scopes for v in scope}
        for scope in scopes:
            for v in scope:
                self.near[v].update(scope)
        self.cost = {v: math.prod(sizes[u] for u in near) for v, near in self.near.items()}

    def remove(self, v: int) -> set[int]:
        """Sum out a variable, which joins all its neighbours. Return them."""
        rest = self.near.pop(v) - {v}
        for u in rest:
            new = rest - self.near[u]
            self.near[u] |= new
            self.near[u].remove(v)
            self.cost[u] = self.cost[u] // self.sizes[v] * math.prod(self.sizes[w] for w in new)
        return rest

    def cheapest_first(self) -> Iterator[tuple[int, int]]:
        heap = sorted((cost, v) for v, cost in self.cost.items())
        while heap:
            cost, v = heapq.heappop(heap)
            if v in self.near and cost == self.cost[v]:
                yield v, cost
                for u in self.remove(v):
                    heapq.heappush(heap, (self.cost[u], u))

    def sweep(self) -> Iterator[tuple[int, int]]:
        """Go outwards from an edge of the graph, clearing leaves first. This suits lattices."""
        original = {v: sorted(near) for v, near in self.near.items()}
        by_degree = sorted(original, key=lambda v: len(original[v]))
        queue = [v for v in by_degree if len(original[v]) <= 2]
        seen = set(queue)
        for start in by_degree:
            if start not in seen:
                seen.add(start)
                front = [start]
                for v in front:
                    fresh = [u for u in original[v] if u not in seen]
                    seen.update(fresh)
                    front += fresh
                queue += front
        for v in queue:
            yield v, self.cost[v]
            self.remove(v)


def choose(sizes: Sequence[int], scopes: Sequence[Sequence[int]], remedy: str) -> list[int]:
    """Return the variables of these scopes in the cheaper of two orders, or refuse both."""
    tried = []
    for rule in (_Graph.cheapest_first, _Graph.sweep):
        order, costs = [], [1]
        for v, cost in rule(_Graph(sizes, scopes)):
            order.append(v)
            costs.append(cost)
            if cost > MAX_ENTRIES:
                break
        tried.append((max(costs), sum(costs), order))
    widest, _, order = min(tried)
    check_size(widest, "the field is too wide to eliminate: a step", remedy)
    return order
