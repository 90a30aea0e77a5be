from collections.abc import Mapping, Sequence
from typing import Any

from embedlab.api.callbacks import ProgressCallback
from embedlab.api.parameters import validate_arguments
from embedlab.api.paths import AnyPath, Paths
from embedlab.api.studies import run_study
from embedlab.api.workspaces import AnyWorkspace
from embedlab.methods import DEFAULT_METHOD
from embedlab.studies.sweep.result import SweepResult
from embedlab.studies.sweep.study import Sweep
from embedlab.workspace.records import CorpusRecord


@validate_arguments
def sweep(
    corpus: str | CorpusRecord,
    method: str = DEFAULT_METHOD,
    *,
    where: Mapping[str, Any] | None = None,
    dims: Sequence[int] | None = None,
    seeds: int | None = None,
    score: str | None = None,
    tolerance: float | None = None,
    pairs: Paths | None = None,
    analogies: Paths | None = None,
    report: AnyPath | None = None,
    csv: AnyPath | None = None,
    queue: bool = False,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
    **settings: Any,
) -> SweepResult:
    """Train and score a model at each of several dimensions, and recommend one.

    Args:
        corpus: A stored corpus or a sample.
        method: The method's name.
        where: Use only the documents with these metadata values, such as `{"year": "1850..1899"}`.
        dims: The dimensions. By default a grid is refined around the answer.
        seeds: The number of models at every dimension. By default a dimension gets up to 3, if they could change the
            verdict.
        score: The primary metric. By default it is the probe where there are labels, else the held-out metric.
        tolerance: The fraction of the best score that may be given up. The default is 0.01.
        pairs: Files of word pairs with ratings, as further metrics.
        analogies: Files of analogies, as further metrics.
        report: Where to write a self-contained HTML report.
        csv: Where to write every score of every model.
        queue: Let the workspace's workers train the models, on whichever machines they run.
        workspace: A Workspace or its directory. The default is EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.
        **settings: The method's settings. `threads` is the number of models that train at once.

    Returns:
        The result, with `recommended`, `verdict`, `steps`, `curves` and `rule`.

    Raises:
        EmbedlabError: An argument is invalid, an output cannot be written, or the method rejects the corpus.
    """
    inputs: dict[str, Any] = {
        "corpus": corpus,
        "method": method,
        "where": where,
        "pairs": pairs,
        "analogies": analogies,
    }
    options: dict[str, Any] = {"dims": dims, "seeds": seeds, "score": score, "tolerance": tolerance} | inputs | settings
    return run_study(Sweep, workspace=workspace, progress=progress, report=report, csv=csv, queue=queue, **options)
