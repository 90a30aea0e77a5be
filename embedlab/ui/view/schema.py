"""Every page's URL keys. A field that is None is absent from the URL, and the page then uses its default."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

type Scope = Literal["corpus", "model", "visit"]


def declare_key(scope: Scope | None = None, *, key: str | None = None) -> Any:
    """Declare a field that is cleared when `scope` changes. `key` is its name in the URL, if that differs."""
    return field(default=None, metadata={"scope": scope, "key": key})


@dataclass(frozen=True, kw_only=True)
class View:
    """The keys that follow the user from page to page. So do those of any other base class that two pages share."""

    corpus: str | None = None  # a name
    model: str | None = None
    word: str | None = declare_key("corpus")
    # The keys that depend on a method or a corpus. Each has a dot, as in "skipgram.window".
    settings: dict[str, list[str]] | None = declare_key("corpus")

    def clear_scope(self, scope: Scope) -> Self:
        return replace(self, **{each.name: None for each in fields(self) if each.metadata.get("scope") == scope})

    def switch_items(self, corpus: str | None, model: str | None) -> Self:
        """Return the view of the items with these names, without the keys that applied only to the previous ones."""
        view = self if model == self.model else self.clear_scope("model")
        view = view if (corpus or model) == (self.corpus or self.model) else view.clear_scope("corpus")
        return replace(view, corpus=corpus, model=model)


@dataclass(frozen=True, kw_only=True)
class MapView(View):
    colour: str | None = declare_key("corpus")
    projection: str | None = None
    is_3d: bool | None = declare_key(key="3d")
    n_neighbors: int | None = None
    min_dist: float | None = None
    perplexity: int | None = None
    umap_words: int | None = None
    tsne_words: int | None = None
    only: str | None = declare_key("model")  # the key of a stored selection of words
    camera: str | None = declare_key("model")  # word_map/camera.js defines its format
    lasso: str | None = declare_key("model")  # word_map/lasso.js defines its format


@dataclass(frozen=True, kw_only=True)
class HomeView(MapView):
    pass


@dataclass(frozen=True, kw_only=True)
class CorpusPageView(View):
    tab: str | None = declare_key("visit", key="add")
    files: bool | None = declare_key("visit")
    word_list: str | None = declare_key(key="list")
    sentence: str | None = declare_key("corpus")


@dataclass(frozen=True, kw_only=True)
class TrainView(View):
    tab: str | None = declare_key("visit")
    method: str | None = None
    more: bool | None = None
    start: str | None = declare_key("corpus")
    subset: list[str] | None = declare_key("corpus")
    source: str | None = declare_key(key="from")


@dataclass(frozen=True, kw_only=True)
class ExploreView(MapView):
    tab: str | None = declare_key("visit", key="ask")
    words: str | None = declare_key("corpus")
    among: str | None = declare_key("corpus")
    first: str | None = declare_key("corpus")
    second: str | None = declare_key("corpus")
    beside: str | None = declare_key("corpus")
    sum: str | None = declare_key("corpus")
    left: str | None = declare_key("corpus")
    right: str | None = declare_key("corpus")
    bottom: str | None = declare_key("corpus")
    top: str | None = declare_key("corpus")
    placed: str | None = declare_key("corpus")
    odd: str | None = declare_key("corpus")
    group: str | None = declare_key("corpus")
    ordered: bool | None = None


@dataclass(frozen=True, kw_only=True)
class DimensionView(View):
    tab: str | None = declare_key("visit")
    methods: list[str] | None = None
    score: str | None = declare_key("corpus")
    seeds: int | None = None
    tolerance: float | None = None
    dims: str | None = None
    curves: bool | None = None
    prediction: bool | None = None
    method: str | None = None
    to: int | None = declare_key("model")


@dataclass(frozen=True, kw_only=True)
class CompareView(View):
    tab: str | None = declare_key("visit", key="compare")
    against: str | None = declare_key("model")
    camera: str | None = declare_key("model")
    split: str | None = declare_key("corpus")
    shuffle: str | None = None
    by: str | None = None
    at: int | None = None
    slider_camera: str | None = declare_key("corpus")
    racing: list[str] | None = None
    race_dim: int | None = declare_key("corpus")


@dataclass(frozen=True, kw_only=True)
class AttentionView(View):
    tab: str | None = declare_key("visit", key="show")
    length: int | None = None
    head_size: int | None = None
    width: int | None = None
    configs: list[str] | None = None  # the shapes of uploaded models, as JSON
    pattern: str | None = None
    keys: int | None = None
    n: int | None = None
    d: int | None = None
    scaled: bool | None = None
    up_to: int | None = None
    total: int | None = None
    patterns: int | None = None


@dataclass(frozen=True, kw_only=True)
class LearnView(View):
    lesson: int | None = None
    text: str | None = None
    own: bool | None = None
    # The remaining keys belong to the open lesson.
    playing: bool | None = declare_key("visit")
    step: int | None = None
    words: int | None = None
    first: str | None = None
    second: str | None = None
    reach: int | None = None
    markers: bool | None = None
    ppmi: bool | None = None
    k: int | None = None
    kind: str | None = None
    dim: int | None = None
    rate: float | None = None
    seed: int | None = None
    way: str | None = None
    exponent: float | None = None
    hidden: int | None = None
    tree: bool | None = None
    n: int | None = None
    points: int | None = None
    view: str | None = None
    scale: float | None = None
    puzzle: int | None = None
    guess: int | None = None
    swept: int | None = None  # the number of the puzzle whose sweep was asked for
    revealed: int | None = None


@dataclass(frozen=True, kw_only=True)
class ClassView(View):
    pass


# By page name, in the order of the navigation.
VIEW_TYPES: dict[str, type[View]] = {
    "home": HomeView,
    "corpus": CorpusPageView,
    "train": TrainView,
    "explore": ExploreView,
    "dimension": DimensionView,
    "compare": CompareView,
    "attention": AttentionView,
    "learn": LearnView,
    "class": ClassView,
}
