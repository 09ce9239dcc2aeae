"""How thoroughly a species' records cover the land that they span.

Each population is measured against its own size, so that a second one far away changes nothing in the first.
"""

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree
from scipy.spatial import KDTree

from rangecast.base.sphere import to_space
from rangecast.sampling.weights import gather_in_squares, local_density

# Records are separate populations across a gap of so many times the radius of the wider one.
SEPARATING_GAP = 2
# Fewer records than this may be strays, and their spread says little.
SMALLEST_POPULATION = 5
# Records closer than this share of the spacing that their number and spread would give are visits to one site.
SITE_SIZE = 0.15


def measure_coverage(lon_lat: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each record: the km from its site to the nearest other, and how many districts its population fills."""
    points = to_space(lon_lat)
    gap_km, districts = np.empty((2, len(points)))
    for rows in populations(points, weights):
        site, centres = _sites(points[rows], _radius(points[rows], weights[rows]))
        gap_km[rows] = KDTree(centres).query(centres, [2])[0][site, 0]
        districts[rows] = np.sum(1 / local_density(lon_lat[rows], geographic=True)[0])
    return gap_km, districts


def populations(points: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """The rows of each. Records are parted at their widest gap, again and again; a few strays go with the rest."""
    centres, square, _ = gather_in_squares(points)

    def rows_of(node: ClusterNode) -> np.ndarray:
        return np.flatnonzero(np.isin(square, node.pre_order()))

    def split(node: ClusterNode) -> list[np.ndarray]:
        whole, strays = rows_of(node), list[np.ndarray]()
        while not node.is_leaf():
            smaller, larger = sorted((node.left, node.right), key=lambda part: len(rows_of(part)))
            few, many = rows_of(smaller), rows_of(larger)
            if node.dist < SEPARATING_GAP * max(_radius(points[rows], weights[rows]) for rows in (few, many)):
                break
            if len(few) >= SMALLEST_POPULATION and not (smaller.is_leaf() or larger.is_leaf()):
                first, *others = split(larger) + split(smaller)
                return [np.concatenate([first, *strays]), *others]
            node, strays = larger, [*strays, few]
        return [whole]

    return split(to_tree(linkage(centres, "single"))) if len(centres) > 1 else [np.arange(len(points))]


def _radius(points: np.ndarray, weights: np.ndarray) -> float:
    return float(np.sqrt(np.cov(points.T, aweights=weights, bias=True).trace()))


def _sites(points: np.ndarray, radius_km: float) -> tuple[np.ndarray, np.ndarray]:
    """Each point's site, and a point for each site. Fewer sites are larger, so they are found in rounds."""
    site, centres = np.arange(len(points)), points
    for _ in range(3):
        tree, into = KDTree(centres), np.full(len(centres), -1)
        for row, centre in enumerate(centres):
            if into[row] < 0:
                near = np.array(tree.query_ball_point(centre, SITE_SIZE * radius_km / np.sqrt(len(centres))))
                into[near[into[near] < 0]] = row
        kept, into = np.unique(into, return_inverse=True)
        site, centres = into[site], centres[kept]
    return site, centres
