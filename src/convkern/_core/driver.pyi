from collections.abc import Callable

OPENMP: bool
threaded: bool

class Work: ...

def run(
    work: Work, count: int, threads: int, report: Callable[[int], object] | None = None
) -> None: ...
