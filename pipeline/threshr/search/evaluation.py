"""Measure rankings against relevance judgments, with trec_eval's measures as ir-measures gives them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import ir_measures
from ir_measures import AP, RR, IPrec, P, R, nDCG

from threshr.errors import UsageError
from threshr.search.judgments import Judgments, document_key
from threshr.search.searcher import Searcher

Rankings = Mapping[str, Sequence[str]]  # query id -> document keys, the best first
Scores = dict[str, dict[str, float]]  # measure -> query id -> value
RECALL_LEVELS = [level / 10 for level in range(11)]
_PERMUTATIONS = 10_000


def rank_all(searcher: Searcher, queries: Mapping[str, str], depth: int) -> dict[str, list[str]]:
    found = {
        query_id: searcher.search(query, limit=depth, plain=True, snippets=False, suggestion=False)
        for query_id, query in queries.items()
    }
    return {query_id: list(dict.fromkeys(document_key(hit.url) for hit in hits)) for query_id, hits in found.items()}


def measure(rankings: Rankings, judgments: Judgments, cutoff: int = 10) -> Scores:
    """Score each ranked query that has a relevant page. One that found nothing scores 0."""
    names = {
        f"P@{cutoff}": P @ cutoff,
        f"R@{cutoff}": R @ cutoff,
        "MAP": AP,
        "MRR": RR,
        f"nDCG@{cutoff}": nDCG @ cutoff,
    }
    (precise, precision), (recalled, recall), *others = _calculate(names, rankings, judgments).items()
    f_score = {q: 2 * p * recall[q] / (p + recall[q]) if p else 0.0 for q, p in precision.items()}
    return {precise: precision, recalled: recall, f"F@{cutoff}": f_score, **dict(others)}


def interpolated_precision(rankings: Rankings, judgments: Judgments) -> list[float]:
    """The mean precision at each of the eleven recall levels."""
    scores = _calculate({str(level): IPrec @ level for level in RECALL_LEVELS}, rankings, judgments)
    return [fmean(values.values()) for values in scores.values()]


def p_value(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    """A two-sided paired randomisation test of the mean difference (Smucker, Allan and Carterette, 2007)."""
    from scipy.stats import permutation_test  # late: it takes a second to load

    differences = [second[query] - value for query, value in first.items() if second[query] != value]
    if len(differences) < 2:
        return 1.0
    test = permutation_test(
        (differences,),
        lambda sample, axis: sample.mean(axis=axis),
        permutation_type="samples",
        n_resamples=_PERMUTATIONS,
        batch=500,
        random_state=0,
    )
    return float(test.pvalue)


def draw_curves(curves: Mapping[str, Sequence[float]], path: Path) -> None:
    from matplotlib.figure import Figure  # late: it takes a second to load

    figure = Figure(figsize=(6, 4.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Recall", ylabel="Interpolated precision", xlim=(0, 1), ylim=(0, 1.02))
    for label, precision in curves.items():
        axes.plot(RECALL_LEVELS, precision, marker="o", label=label.replace("$", r"\$"), clip_on=False)
    axes.grid(alpha=0.3)
    axes.legend()
    try:
        figure.savefig(path, dpi=150)
    except OSError as error:
        raise UsageError(f"cannot be written: {error.strerror}.", "check the path.", str(path)) from error


def _calculate(measures: Mapping[str, ir_measures.Measure], rankings: Rankings, judgments: Judgments) -> Scores:
    judged = {query: grades for query, grades in judgments.items() if query in rankings and max(grades.values()) > 0}
    if not judged:
        raise UsageError("no query has a relevant document.", "use the same query ids in both files.")
    judged = {query: {key: max(grade, 0) for key, grade in grades.items()} for query, grades in judged.items()}
    # Ranks stand for scores, or trec_eval would break ties in an order of its own.
    run = {
        query: {key: -float(rank) for rank, key in enumerate(rankings[query])} for query in judged if rankings[query]
    }
    scores = {name: dict.fromkeys(judged, 0.0) for name in measures}
    names = {value: name for name, value in measures.items()}
    for metric in ir_measures.iter_calc(list(names), judged, run):
        scores[names[metric.measure]][metric.query_id] = metric.value
    return scores
