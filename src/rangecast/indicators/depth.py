"""Equal sequencing depth. Shares of reads are not enough: a deeper sample also detects more taxa."""

import numpy as np
from scipy.sparse import csr_array

from rangecast.base.errors import InputError
from rangecast.indicators.settings import Depth

# Cover and abundance classes never add up to this in a sample, and reads nearly always do.
FEWEST_READS = 500
# NumPy draws without replacement from fewer than this.
MOST_READS = 10**9
# A sample with less than this share of its class's median depth has failed, and must not set the depth of all others.
FAILED_SHARE = 0.2


def as_reads(values: csr_array, depth: Depth) -> csr_array | None:
    """Whole numbers to rarefy, or None for a table that is used as it is."""
    if depth == "as_given":
        return None
    totals = values.sum(axis=1)
    fractions = np.any(values.data % 1)
    one_total = values.nnz > 0 and np.allclose(totals[totals > 0], np.median(totals[totals > 0]), rtol=0.02)
    if fractions and not one_total:
        if depth != "auto":
            raise InputError("`depth` is a number of reads, but the table holds neither counts nor shares")
        return None
    # Whole numbers with one total are reads that were rarefied before, unless there is not a single 1 among them.
    if one_total and (fractions or values.data.min() > 1):
        # Shares hide the depth, but a sample's smallest one is about one read.
        values = values.copy()
        for row, total in zip(np.split(values.data, values.indptr[1:-1]), totals):
            row[:] = np.round(row / max(row.min(initial=np.inf), 10 * total / MOST_READS))
        totals = values.sum(axis=1)
        # Shares of cover or biomass, of which only a few are tiny, would be rarefied to a handful of reads.
        if depth == "auto" and np.median(totals) <= FEWEST_READS:
            return None
    if totals.max() >= MOST_READS:
        raise InputError(f"a sample has over {MOST_READS:,} reads, too many to rarefy; set `depth: as_given`")
    return values if depth != "auto" or totals.max() > FEWEST_READS else None


def common_depth(totals: np.ndarray, labels: np.ndarray) -> int:
    """The reads of the shallowest sample that has not failed."""
    medians = np.array([np.median(totals[labels == label]) for label in range(labels.max() + 1)])
    return int(totals[(totals > 0) & (totals >= FAILED_SHARE * medians[labels])].min())


def rarefy(reads: csr_array, depth: int, rng: np.random.Generator) -> csr_array:
    drawn = reads.sorted_indices()
    for row in np.split(drawn.data, drawn.indptr[1:-1]):
        row[:] = rng.multivariate_hypergeometric(row.astype(np.int64), depth)
    drawn.eliminate_zeros()
    return drawn
