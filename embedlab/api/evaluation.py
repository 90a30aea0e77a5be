"""Score a stored model, and reduce its dimension."""

from typing import TYPE_CHECKING, Any

from embedlab.api.callbacks import ProgressCallback
from embedlab.api.model import Model, run_model_job
from embedlab.api.parameters import validate_arguments
from embedlab.api.paths import Paths
from embedlab.api.workspaces import AnyWorkspace, resolve_model_record, resolve_workspace
from embedlab.base.progress import ignore_progress

if TYPE_CHECKING:  # each function imports only its own study, since importing one is slow
    from embedlab.studies.evaluate import EvaluationResult
    from embedlab.studies.survival import SurvivalResult


@validate_arguments
def evaluate(
    model: str | Model,
    *,
    pairs: Paths | None = None,
    analogies: Paths | None = None,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
) -> EvaluationResult:
    """Score a stored model with every metric that applies to it.

    Args:
        model: A stored model, or its name.
        pairs: Files of your own word pairs, with two words and a rating a line.
        analogies: Files of your own analogies, with four words a line.
        workspace: By default that of `model`, else EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.

    Returns:
        A study result that is also a dict of scores by name. Each has `value`, which is None if too few items were
        usable, and the item counts `used` and `total`.

    Raises:
        EmbedlabError: The model does not exist, or a file is missing or malformed.
    """
    from embedlab.api.studies import run_study
    from embedlab.studies.evaluate import EvaluationStudy

    options: dict[str, Any] = {"model": model, "pairs": pairs, "analogies": analogies}
    return run_study(EvaluationStudy, workspace=workspace, progress=progress, **options)


@validate_arguments
def survival(
    model: str | Model, *, workspace: AnyWorkspace = None, progress: ProgressCallback = None
) -> SurvivalResult:
    """Measure how much of a model PCA preserves at each of several smaller dimensions.

    Args:
        model: A stored model, or its name.
        workspace: By default that of `model`, else EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.

    Returns:
        The neighbour recall, explained variance and scores at each of `dims`, and the `recommended` dimension.

    Raises:
        EmbedlabError: The model does not exist.
    """
    from embedlab.api.studies import run_study
    from embedlab.studies.survival import SurvivalStudy

    return run_study(SurvivalStudy, model=model, workspace=workspace, progress=progress)


@validate_arguments
def shrink(model: str | Model, dim: int, *, name: str | None = None, workspace: AnyWorkspace = None) -> Model:
    """Store a copy of a model whose dimension is reduced by PCA.

    Args:
        model: A stored model, or its name. It is not changed.
        dim: The dimension of the copy.
        name: The name of the copy. The default is MODEL-pca-DIM.
        workspace: By default that of `model`, else EMBEDLAB_HOME.

    Returns:
        The stored copy.

    Raises:
        EmbedlabError: The model does not exist, `dim` is not below its dimension, or `name` is invalid or in use.
    """
    from embedlab.training.shrink import create_shrink_request

    workspace = resolve_workspace(workspace, model)
    return run_model_job(
        workspace, create_shrink_request(workspace, resolve_model_record(workspace, model), dim, name), ignore_progress
    )
