"""The walk from root to leaf, compiled. Importing this loads Numba, so only code that predicts many rows should.

scikit-learn has no public way to make a tree from stored arrays, and NumPy takes two to three times as long on a map.
"""

import numba
import numpy as np


# With a signature it is compiled on import, and so once for all the jobs that fork from one process.
@numba.njit("float64[::1](float32[:, ::1], uint32[::1], uint32[::1], uint32[::1], float32[::1])", nogil=True)
def sum_votes(
    x: np.ndarray, roots: np.ndarray, right: np.ndarray, column: np.ndarray, number: np.ndarray
) -> np.ndarray:
    """Each row's total over the trees. `right` is 0 at a leaf. No bounds are checked here."""
    total = np.zeros(len(x))
    for root in roots:
        for row in range(len(x)):
            node = root
            while right[node]:
                node = node + np.uint32(1) if x[row, column[node]] <= number[node] else right[node]
            total[row] += number[node]
    return total
