"""A sweep's tables, its report, and the commands that repeat it in an empty workspace."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from embedlab.base.errors import NotFoundError
from embedlab.base.flags import format_flags
from embedlab.dimension.verdict import Outcome
from embedlab.evaluation import get_metric
from embedlab.kinds import get_kind
from embedlab.methods import get_method_title
from embedlab.reports.report import Report, Section
from embedlab.reports.tables import Rows
from embedlab.studies.predictions import Prediction
from embedlab.studies.sweep.figure import create_sweep_figure
from embedlab.studies.sweep.ranking import format_overall_sentence, select_best_result
from embedlab.training.scoring import get_short_name
from embedlab.workspace.records import CorpusRecord

if TYPE_CHECKING:
    from embedlab.studies.sweep.result import SweepResult

_FIGURE_CAPTION = (
    "Each point is a separately trained model. A band spans its seeds, and a point with one seed gets the others’ "
    "median range. The recommendation is the smallest dimension within the tolerance of the best score, or within the "
    "noise (two standard errors) if that is larger."
)


def list_metric_rows(result: SweepResult) -> Rows:
    """Return each metric's own verdict, and how many of its items this vocabulary covers."""
    rows = []
    for key, verdict in result.verdicts.items():
        if not (score := result.get_coverage(key)):
            continue
        choice = "too few usable items" if score.value is None else "too noisy to tell"
        if verdict.outcome == Outcome.UNPREDICTABLE:
            choice = verdict.outcome.value
        elif verdict.recommended:
            choice = f"{verdict.recommended}{' or more: still rising' * (verdict.outcome == Outcome.RISING)}"
        metric = get_metric(key)
        best = f"{verdict.best_score:.3f} ± {verdict.noise:.3f} at {verdict.best}" if verdict.best else ""
        rows.append(
            {"Score": metric.title, "Would choose": choice, "Best": best, "Coverage": metric.format_coverage(score)}
        )
    return rows


def list_dimension_rows(results: Sequence[SweepResult]) -> Rows:
    """Return the mean scores and the costs of each method at each dimension, with the metrics' titles as columns."""
    rows = []
    for result in results:
        for dim in sorted({point.dim for point in result.points}):
            cost, scores = result.compute_cost(dim), {key: result.get_score(key, dim) for key in result.curves}
            row = {"Method": get_method_title(result.study.series.method), "Dimension": dim}
            row |= {"MB": round(cost.megabytes, 1), "Seconds": round(cost.seconds, 1)}
            rows.append(
                row | {get_metric(key).title: round(value, 4) for key, value in scores.items() if value is not None}
            )
    return rows


def list_csv_rows(result: SweepResult) -> Rows:
    """Return a row for each score of each model. Only the first has `setup`, which may hold long word lists."""
    series, keys, rows = result.study.series, result.study.scores, Rows()
    shared = {**series.settings, **_collect_facts(result), "command": _format_sweep_command(result)}
    for point in sorted(result.points, key=lambda point: (point.dim, point.seed)):
        model = {"method": series.method, "dim": point.dim, "seed": point.seed}
        costs = {"seconds": round(point.seconds, 3), "megabytes": round(result.compute_cost(point.dim).megabytes, 3)}
        for key in keys:
            score = point.scores[key]
            values = {
                "score": get_short_name(key, keys),
                "value": score.value,
                "used": score.used,
                "total": score.total,
            }
            rows.append(model | values | costs | shared | {"versions": point.versions})
    if rows:
        rows[0]["setup"] = _format_setup_commands(result)
    return rows


def create_report(results: Sequence[SweepResult], prediction: Prediction) -> Report:
    best = select_best_result(results)
    figures = {key: create_sweep_figure(results, key, prediction) for key, steps in best.curves.items() if steps}
    commands = "\n".join([_format_setup_commands(best), *map(_format_sweep_command, results)]).strip()
    facts = [{"Name": name, "Value": value} for name, value in _collect_facts(best).items()]
    sections = [
        Section(figure=figures.pop(best.primary_metric, None), text=_FIGURE_CAPTION),
        Section("Every score", rows=list_metric_rows(best), text=" ".join(best.warnings)),
        *(Section(get_metric(key).title, figure) for key, figure in figures.items()),
    ]
    if figure := prediction.create_figure():
        sections.append(
            Section(f"{prediction.label}: a prediction without training", figure, text=prediction.explanation)
        )
    sections += [
        Section("The numbers", rows=list_dimension_rows(results)),
        Section("To repeat it", code=commands, rows=facts),
    ]
    remarks = [" ".join(best.remarks), *best.disagreements]
    return Report(f"How many dimensions for {best.corpus.name}?", format_overall_sentence(results), remarks, sections)


def _collect_facts(result: SweepResult) -> dict[str, object]:
    corpus, (content_hash,) = result.corpus, result.provenance["inputs"].values()
    sizes = {"documents": corpus.documents, "tokens": corpus.tokens, "label": corpus.label or ""}
    vocabulary = {"min count": result.study.series.min_count, "vocabulary": result.study.vocabulary}
    return {
        "corpus": corpus.name,
        "text sha256": content_hash,
        **corpus.walks,
        **sizes,
        **vocabulary,
        "versions": result.versions,
    }


def _format_setup_commands(result: SweepResult) -> str:
    source = _load_source_corpus(result)
    stored, min_count = result.workspace.load_corpus(source), result.study.series.min_count
    return get_kind(source.kind).format_setup_commands(source, stored, min_count, result.corpus.label)


def _format_sweep_command(result: SweepResult) -> str:
    sweep, source = result.study, _load_source_corpus(result)
    options: dict[str, str | None] = {"method": sweep.series.method, "dims": ",".join(map(str, result.dims))}
    options |= {"seed": str(sweep.seeds[0]), "seeds": None if sweep.is_sequential else str(len(sweep.seeds))}
    flags = format_flags({**options, **sweep.series.settings, "threads": None})
    if source != result.corpus:
        flags += [f"--where={field}={value}" for field, values in result.corpus.where.items() for value in values]
    flags += [
        f"--{metric.test_set_option}={metric.title}"
        for metric in map(get_metric, sweep.scores)
        if metric.test_set_option
    ]
    flags += format_flags({"score": get_short_name(result.primary_metric, sweep.scores), "tolerance": sweep.tolerance})
    name = source.sample or source.name
    return shlex.join(["embedlab", "sweep", *([*flags, "--", name] if name.startswith("-") else [name, *flags])])


def _load_source_corpus(result: SweepResult) -> CorpusRecord:
    """Return the parent of a subset, if it is still stored, or else the corpus itself."""
    with suppress(NotFoundError):
        return result.workspace.corpora.get(result.corpus.part_of or result.corpus.id)
    return result.corpus
