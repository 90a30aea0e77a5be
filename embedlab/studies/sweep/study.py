"""A sweep trains a model at each of several dimensions and seeds. It only plans: each point is a job of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat
from typing import Any, Self

from embedlab.base.errors import EmbedlabError
from embedlab.base.options import Option, parse_dims, parse_fraction
from embedlab.base.progress import ProgressReporter
from embedlab.base.settings import Setting, Settings
from embedlab.dimension import grid
from embedlab.dimension.curve import CurvePoint, ScoredModel, compute_curve
from embedlab.dimension.rule import compute_rule_dim
from embedlab.dimension.seeds import choose_dims_to_repeat
from embedlab.dimension.verdict import TOLERANCE, recommend_dimension
from embedlab.evaluation import get_metric
from embedlab.jobs.job import JobRequest, JobResult, PendingDependencies
from embedlab.methods import DEFAULT_METHOD, get_method
from embedlab.studies.contract import Study
from embedlab.studies.options import CORPUS, METHOD, TEST_SETS, WHERE, list_method_options
from embedlab.studies.sweep.points import Series, migrate_params, run_point
from embedlab.studies.sweep.result import SweepResult
from embedlab.training import scoring
from embedlab.training.budget import check_memory
from embedlab.training.train import resolve_training_settings
from embedlab.workspace.choices import load_choice, save_choice
from embedlab.workspace.records import CorpusRecord, ModelRecord
from embedlab.workspace.workspace import Workspace

_SEEDS_HELP = "Models trained at each dimension. By default, up to three where they could change the verdict."
SEEDS = Setting("seeds", "Seeds", int, 3, 1, 20, _SEEDS_HELP)
SCORE_TOLERANCE = Setting(
    "tolerance", "Tolerance", float, TOLERANCE, 0, 0.5, "The fraction of the best score that you would give up."
)
MAX_NESTED_DIM = 512
SEED_MODULUS = 2**32
_LATEST_KEY = "latest"  # of the saved settings of a corpus's last finished sweep


def run_baseline(workspace: Workspace, progress: ProgressReporter, corpus: str, key: str) -> JobResult:
    scoring.compute_baseline(workspace, workspace.corpora.get(corpus), key)
    return {}


@dataclass(frozen=True)
class Sweep(Study[SweepResult]):
    name = "sweep"
    subtasks = {"point": run_point, "baseline": run_baseline}

    series: Series
    vocabulary: int
    dims: list[int] | None  # None: a grid that is refined as the curve is measured
    seeds: list[int]
    scores: list[str]  # the metrics' keys
    primary_metric: str
    tolerance: float
    default_probe: str | None = None  # set if the probe is primary only by default, so that it may be replaced
    is_sequential: bool = False  # later seeds are trained only where they could change the verdict

    @classmethod
    def list_options(cls) -> Sequence[Option]:
        return [
            CORPUS,
            METHOD,
            WHERE,
            Option("dims", "such as 8,16,32 (default: a grid that follows the curve)", parse_dims),
            Option("seeds", f"models at every dimension (default: up to {SEEDS.default}, where they matter)", int),
            Option("score", "the primary metric (default: probe where there are labels, else held-out or links)"),
            Option("tolerance", "how much of the best score to give up (default: 1%)", parse_fraction),
            *TEST_SETS,
            *list_method_options(excluded=["dim"]),
        ]

    @classmethod
    def plan(
        cls,
        workspace: Workspace,
        corpus: CorpusRecord,
        method: str = DEFAULT_METHOD,
        *,
        dims: Sequence[int] | None = None,
        seeds: int | None = None,
        score: str | None = None,
        tolerance: float | None = None,
        test_sets: Sequence[str] = (),
        **overrides: Any,
    ) -> Self:
        if overrides.get("dim") is not None:
            raise EmbedlabError(f"A sweep takes dims, a list of dimensions, and not dim={overrides['dim']!r}.")
        settings, is_nested = resolve_training_settings(corpus, method, overrides), get_method(method).is_nested
        dims = sorted(
            {resolve_training_settings(corpus, method, overrides | {"dim": dim})["dim"] for dim in dims or ()}
        )
        check_memory(
            corpus, method, settings | {"dim": max(dims or [MAX_NESTED_DIM if is_nested else settings["dim"]])}
        )
        # A decomposition hardly depends on its seed, so it is computed once.
        seed_count = 1 if is_nested else SEEDS.validate_value(SEEDS.default if seeds is None else seeds)
        keys = scoring.list_metric_keys(workspace, corpus, test_sets)
        primary = (
            scoring.select_default_key(workspace, corpus) if score is None else scoring.find_metric_key(keys, score)
        )
        return cls(
            Series.from_model_settings(corpus.id, corpus.min_count, method, settings),
            corpus.vocabulary,
            dims or None,
            [(settings["seed"] + offset) % SEED_MODULUS for offset in range(seed_count)],
            keys,
            primary,
            SCORE_TOLERANCE.validate_value(TOLERANCE if tolerance is None else tolerance),
            primary if score is None and get_metric(primary).predicts_label else None,
            is_sequential=seeds is None,
        )

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        return super().from_params(migrate_params(params))

    def load_inputs(self, workspace: Workspace) -> list[CorpusRecord | ModelRecord]:
        return [workspace.corpora.get(self.series.corpus)]

    def format_title(self, workspace: Workspace) -> str:
        return f"Measuring {get_method(self.series.method).title} on {self.load_inputs(workspace)[0].name}"

    def get_training_settings(self, dim: int) -> Settings:
        """Return the settings of a model like this sweep's at `dim`, with the default number of threads."""
        return {**self.series.settings, "dim": dim, "seed": self.seeds[0], "threads": None}

    def run_study(self, workspace: Workspace, progress: ProgressReporter) -> SweepResult | PendingDependencies:
        result = self.load_partial_result(workspace)
        pending = self.list_pending_points(result)
        baselines = [
            JobRequest("baseline", {"corpus": self.series.corpus, "key": key}, "TF-IDF", priority=-1)
            for key in self.scores
            if get_metric(key).has_baseline and result.baseline is None
        ]
        if pending.requests or baselines:
            return PendingDependencies([*baselines, *pending.requests], pending.fraction)
        save_choice(workspace, result.corpus, [self.to_params()], _LATEST_KEY)
        return result

    def load_partial_result(self, workspace: Workspace) -> SweepResult:
        """Return the result so far, from only those points that this sweep would train in an empty workspace."""
        corpus, initial_grid = workspace.corpora.get(self.series.corpus), self._get_initial_grid()
        cached = self.series.limit_to(max(initial_grid)).load_points(workspace)
        usable = [point for point in cached if point.seed in self.seeds and point.scores.keys() >= set(self.scores)]
        grids = self._refine_grid(corpus, initial_grid, usable)
        dims, seed_counts = grids[-1], self._count_seeds(corpus, grids, usable)
        points = self._select_points(usable, seed_counts)
        finished = {(point.dim, point.seed) for point in points}
        # The first seed of every dimension comes first, so that there is a whole curve early.
        # The largest dimensions start first: they take longest, and the small ones then fill the cores evenly.
        planned = [(dim, seed) for n, seed in enumerate(self.seeds) for dim in reversed(dims) if n < seed_counts[dim]]
        missing = [point for point in planned if point not in finished]
        has_curve = {point.dim for point in points} >= set(initial_grid)
        primary = self._select_primary_metric(corpus, points) if has_curve else self.primary_metric
        baseline = next(filter(None, (scoring.load_baseline(workspace, corpus, key) for key in self.scores)), None)
        return SweepResult(corpus, primary, points, dims, missing, has_curve, baseline, study=self, workspace=workspace)

    def list_pending_points(self, result: SweepResult) -> PendingDependencies:
        """Return the jobs that `result` lacks. They yield to a single training, and later seeds to the first."""
        missing, first_seed = result.missing, self.seeds[0]
        if get_method(self.series.method).is_nested:
            return PendingDependencies(
                [self.series.create_request(result.dims, first_seed, self.scores, -1)] if missing else [], not missing
            )
        requests = [
            self.series.create_request([dim], seed, self.scores, -1 - (seed != first_seed)) for dim, seed in missing
        ]
        finished_cost = sum(_estimate_relative_cost(point.dim) for point in result.points)
        remaining_cost: float = sum(_estimate_relative_cost(dim) for dim, _ in missing)
        if missing and (self.is_sequential or not self.dims):  # more points may follow, as many as the first grid's
            remaining_cost += sum(map(_estimate_relative_cost, self._get_initial_grid())) / (1 + result.has_curve)
        return PendingDependencies(requests, finished_cost / (finished_cost + remaining_cost))

    @property
    def _max_dim(self) -> int:
        return get_method(self.series.method).get_max_dim(self.vocabulary)

    def _get_initial_grid(self) -> list[int]:
        if self.dims:
            return self.dims
        if get_method(self.series.method).is_nested:
            return [dim for dim in grid.GRID_DIMS if dim <= min(self._max_dim, MAX_NESTED_DIM)]
        return grid.create_coarse_grid(compute_rule_dim(self.vocabulary), self._max_dim)

    def _select_primary_metric(self, corpus: CorpusRecord, points: list[ScoredModel]) -> str:
        """A default probe that gives no verdict is replaced by the held-out metric."""
        if (
            self.default_probe is None
            or recommend_dimension(compute_curve(points, self.default_probe), self.tolerance).recommended
        ):
            return self.primary_metric
        return scoring.get_held_out_key(corpus)

    def _refine_grid(self, corpus: CorpusRecord, dims: list[int], points: list[ScoredModel]) -> list[list[int]]:
        """Return the successive grids from `dims` on. A grid grows once the first seed has every point of it."""
        grids, first_seed_points = [dims], {point.dim: point for point in points if point.seed == self.seeds[0]}
        while not self.dims and not get_method(self.series.method).is_nested and first_seed_points.keys() >= set(dims):
            on_grid = [first_seed_points[dim] for dim in dims]
            verdict = recommend_dimension(self._compute_primary_curve(corpus, on_grid), self.tolerance)
            if not (new_dims := grid.choose_next_dims(dims, verdict, self._max_dim)):
                break
            grids.append(dims := sorted(dims + new_dims))
        return grids

    def _count_seeds(self, corpus: CorpusRecord, grids: list[list[int]], points: list[ScoredModel]) -> dict[int, int]:
        """Return the seeds to train at each dimension. A round is planned only once the one before it is complete."""
        counts = dict.fromkeys(grids[-1], 1 if self.is_sequential else len(self.seeds))
        # A single new dimension would leave cores idle, so a round on the grid before it runs at the same time.
        early_grids = [dims for dims, next_dims in pairwise(grids) if len(next_dims) == len(dims) + 1]
        for dims in chain(early_grids, repeat(grids[-1])):
            selected = self._select_points(points, {dim: counts[dim] for dim in dims})
            if len(selected) < sum(counts[dim] for dim in dims):
                break
            steps = self._compute_primary_curve(corpus, selected)
            undecided = choose_dims_to_repeat(steps, recommend_dimension(steps, self.tolerance))
            repeated = [dim for dim in undecided if counts[dim] < len(self.seeds)]
            if not repeated and dims is grids[-1]:
                break
            counts |= {dim: counts[dim] + 1 for dim in repeated}
        return counts

    def _select_points(self, points: list[ScoredModel], seed_counts: dict[int, int]) -> list[ScoredModel]:
        return [point for point in points if point.seed in self.seeds[: seed_counts.get(point.dim, 0)]]

    def _compute_primary_curve(self, corpus: CorpusRecord, points: list[ScoredModel]) -> list[CurvePoint]:
        return compute_curve(points, self._select_primary_metric(corpus, points))


def load_latest_result(workspace: Workspace, corpus: CorpusRecord) -> SweepResult | None:
    """Return the result of the last sweep of `corpus` that this user finished, or None if there is none."""
    saved = load_choice(workspace, corpus, _LATEST_KEY)
    return Sweep.from_params(saved[0]).load_partial_result(workspace) if saved else None


def _estimate_relative_cost(dim: int) -> int:
    return dim + 64
