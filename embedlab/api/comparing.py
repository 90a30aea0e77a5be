"""Compare models, subsets of a corpus, dimensions and methods."""

from collections.abc import Sequence
from typing import Any

from embedlab.api.callbacks import ProgressCallback
from embedlab.api.corpora import normalise_where
from embedlab.api.model import Model
from embedlab.api.parameters import validate_arguments
from embedlab.api.studies import run_study
from embedlab.api.workspaces import AnyWorkspace
from embedlab.methods import DEFAULT_METHOD
from embedlab.studies.across.result import AcrossResult
from embedlab.studies.across.study import AcrossStudy
from embedlab.studies.change.result import ChangeResult
from embedlab.studies.change.study import ChangeStudy
from embedlab.studies.compare.result import CompareResult
from embedlab.studies.compare.study import CompareStudy
from embedlab.studies.race.result import RaceResult
from embedlab.studies.race.study import DEFAULT_METHODS, RaceStudy
from embedlab.workspace.records import CorpusRecord


@validate_arguments
def compare(
    first: str | Model,
    second: str | Model | None = None,
    *,
    seeds: bool = True,
    maps: bool = False,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
) -> CompareResult:
    """Measure how far two models agree on each word's ten nearest neighbours.

    Args:
        first: A model, or its name.
        second: Another. By default, `first` is compared with itself retrained with another seed.
        seeds: Also retrain each model with another seed, to measure how much differs by chance.
        maps: Also compute the aligned maps that the dashboard shows, as the result's `maps.points`.
        workspace: A Workspace or its directory. The default is that of a Model argument, else EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.

    Returns:
        The result, with `overlap`, `seed_overlaps`, `rank_by_disagreement()` and `neighbours(word)`.

    Raises:
        EmbedlabError: A model is not in the workspace, the models share fewer than 20 words, or `second` is None
            and `first` cannot be retrained.
    """
    options: dict[str, Any] = {"first": first, "second": second, "seeds": seeds, "maps": maps}
    return run_study(CompareStudy, workspace=workspace, progress=progress, **options)


@validate_arguments
def change(
    corpus: str | CorpusRecord,
    field: str | None = None,
    first: Any = (),
    second: Any = (),
    *,
    halves: str | None = None,
    shuffle: str | None = None,
    seed: int = 0,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
) -> ChangeResult:
    """Find the words whose use differs between two subsets of a corpus by more than it does in random splits.

    Args:
        corpus: A text corpus, its name, or the name of a sample.
        field: The metadata field that defines the subsets. By default a time field is preferred.
        first: The values of `field` in the first subset: one, a list, or a range such as "1790..1899". The default
            splits a numeric field where half of the tokens lie on each side, or else takes the two largest values.
        second: The same for the second subset. The default is every other document that has the field.
        halves: Instead of `field`: "in-order" for the first half of the text against the second, or "random" for a
            negative control.
        shuffle: The unit of the random splits, "documents" or "blocks". The default is documents if there are enough.
        seed: Of the random splits.
        workspace: A Workspace or its directory. The default is EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.

    Returns:
        The result, with `changed`, `shuffle` and `neighbours(word)`.

    Raises:
        EmbedlabError: The corpus is not text, the subsets overlap or one is empty, an argument is invalid, or too few
            words are frequent enough to test.
    """
    options: dict[str, Any] = {"corpus": corpus, "field": field, "halves": halves, "shuffle": shuffle, "seed": seed}
    options |= normalise_where({"first": () if first is None else first, "second": () if second is None else second})
    return run_study(ChangeStudy, workspace=workspace, progress=progress, **options)


@validate_arguments
def across_dimensions(
    corpus: str | CorpusRecord,
    method: str = DEFAULT_METHOD,
    *,
    maps: bool = False,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
) -> AcrossResult:
    """Train a model at each of 2, 4, ... 256 dimensions, to follow how a word's neighbours change.

    Args:
        corpus: A corpus, its name, or the name of a sample.
        method: The method's name. It trains with its default settings.
        maps: Also compute the aligned maps that the dashboard shows, as the result's `maps.points`.
        workspace: A Workspace or its directory. The default is EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.

    Returns:
        The result, with `dims`, `scores`, `best_dim` and `neighbours(word)`.

    Raises:
        EmbedlabError: `method` is unknown or unavailable, or the corpus has fewer than 20 words.
    """
    return run_study(AcrossStudy, corpus=corpus, method=method, maps=maps, workspace=workspace, progress=progress)


@validate_arguments
def race(
    corpus: str | CorpusRecord,
    methods: str | Sequence[str] = DEFAULT_METHODS,
    *,
    dim: int | None = None,
    workspace: AnyWorkspace = None,
    progress: ProgressCallback = None,
) -> RaceResult:
    """Compare methods by held-out score and training time. Each trains on one core and gets the same test items.

    Args:
        corpus: A corpus, its name, or the name of a sample.
        methods: One method's name, or several. Each trains with its default settings.
        dim: The dimension of every method. The default is the rule's, or the largest that all of them allow.
        workspace: A Workspace or its directory. The default is EMBEDLAB_HOME.
        progress: Called with the stage and the fraction done.

    Returns:
        The result, with `finished`, best first, and the `errors` of methods that could not be trained.

    Raises:
        EmbedlabError: `methods` is empty or has an unknown name, `dim` is invalid, or no method could be trained.
    """
    methods = [methods] if isinstance(methods, str) else methods
    return run_study(RaceStudy, corpus=corpus, methods=methods, dim=dim, workspace=workspace, progress=progress)
