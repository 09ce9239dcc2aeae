"""One record per cell."""

import numpy as np

from rangecast.records.rules import FATE, KEPT, drop


def cell_order(xy: np.ndarray, sites: np.ndarray, fate: np.ndarray, cells: int, last_key: np.ndarray) -> np.ndarray:
    """An order by cell in which equal coordinates are neighbours, and which owes nothing to the order of the file.

    `last_key` has 32 bits, and decides between records of one place and fate.
    """
    # Cell, a hash of the place and fate in one number sort several times faster than as four keys.
    x, y = xy.view(np.uint64).T
    scattered = ((x ^ x >> 32) * 0x9E3779B97F4A7C15 + (y ^ y >> 32)) * 0xBF58476D1CE4E5B9
    cell_bits, fate_bits = cells.bit_length(), KEPT.bit_length()
    place = scattered >> (cell_bits + fate_bits) << fate_bits
    keys = (sites + 1).astype(np.uint64) << (64 - cell_bits) | place | fate
    order = np.argsort(keys)
    rank = np.cumsum(np.diff(keys[order], prepend=keys[:1]) != 0, dtype=np.uint64)
    return order[np.argsort(rank << 32 | last_key[order])]


def thin(xy: np.ndarray, sites: np.ndarray, fate: np.ndarray, unique: bool) -> np.ndarray:
    """Keep the first of the records, in `cell_order`, in each cell, and return how many each kept one stands for."""
    rows = np.flatnonzero(fate == KEPT)
    if unique:
        x, y = xy[:, 0][rows], xy[:, 1][rows]
        drop(fate, rows[1:][(x[1:] == x[:-1]) & (y[1:] == y[:-1])], "duplicate")
        rows = np.flatnonzero(fate == KEPT)
    starts = np.flatnonzero(np.diff(sites[rows], prepend=-1))
    fate[rows] = FATE["same_cell"]
    fate[rows[starts]] = KEPT
    return np.diff(starts, append=len(rows))
