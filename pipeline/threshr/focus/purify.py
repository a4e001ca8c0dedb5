"""Tell a subject's pages from the strays that a search or a link brought along."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from threshr.focus.vectors import Array, Matrix, likeness

CUTOFF_DEVIATIONS = 0.5
PREDOMINANT_SHARE = 0.5  # of the largest cluster's size
RECRUIT_QUANTILE = 0.15  # a recruit must be as like the core as this share of the core fails to be


def clusters_of(vectors: Matrix) -> tuple[list[list[int]], float]:
    """Join pages in order of arc distance, up to a cutoff. Returns the clusters, largest first, and the cutoff.

    The cutoff is a little beyond the usual distance from a page to its nearest neighbour.
    """
    count = vectors.shape[0]
    if count < 3:
        return [list(range(count))], np.pi / 2
    arcs = np.arccos(np.clip((vectors @ vectors.T).toarray(), -1, 1))
    np.fill_diagonal(arcs, np.inf)
    nearest = arcs.min(axis=1)
    cutoff = float(np.median(nearest) + CUTOFF_DEVIATIONS * nearest.std())
    joined = DisjointSet(range(count))
    for _, one, other in sorted((arcs[i, j], i, j) for i, j in np.argwhere(np.triu(arcs <= cutoff + 1e-9)).tolist()):
        joined.merge(one, other)
    return sorted(map(sorted, joined.subsets()), key=lambda cluster: (-len(cluster), cluster)), cutoff


def predominant(clusters: list[list[int]]) -> list[int]:
    return sorted(at for cluster in clusters if len(cluster) >= PREDOMINANT_SHARE * len(clusters[0]) for at in cluster)


def closeness_to(vectors: Matrix, core: Array) -> tuple[Array, float]:
    """Each row's likeness to the rows in the mask `core`, and the least that a recruit needs."""
    cosines = likeness(vectors, core)
    if core.sum() == 1:
        cosines[core] = cosines.max()
        return cosines, float(np.median(cosines))
    return cosines, float(np.quantile(cosines[core], RECRUIT_QUANTILE))
