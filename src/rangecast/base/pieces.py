"""Work done in pieces, which bounds its memory and lets a job use the threads that it was given."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_threads, _pool = 1, ThreadPoolExecutor(1)


def slices(stop: int, size: int, start: int = 0) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


def use_threads(count: int) -> None:
    global _threads, _pool
    if count != _threads:
        _threads, _pool = count, ThreadPoolExecutor(count)


def parallel_map(work: Callable[[Piece], Result], pieces: Iterable[Piece]) -> Iterator[Result]:
    """As `map`, a few pieces ahead. The pieces are the same for any number of threads, and so are the results."""
    if _threads == 1:
        yield from map(work, pieces)
        return
    ahead: deque[Future[Result]] = deque()
    for piece in pieces:
        ahead.append(_pool.submit(work, piece))
        if len(ahead) > _threads:
            yield ahead.popleft().result()
    while ahead:
        yield ahead.popleft().result()
