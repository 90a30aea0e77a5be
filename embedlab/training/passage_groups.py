"""The groups of near-duplicate passages of a corpus, computed once for every split and every worker."""

from embedlab.base.arrays import Array, load_npz
from embedlab.corpus.near_duplicates.groups import VERSION, group_near_duplicates
from embedlab.workspace.cache import get_cache_entry
from embedlab.workspace.records import CorpusRecord
from embedlab.workspace.workspace import Workspace

_FILE_NAME = "groups.npz"


def load_passage_groups(workspace: Workspace, corpus: CorpusRecord) -> Array:
    """Return `group_near_duplicates` of the passages of `corpus`, from the cache if it is there."""
    entry = get_cache_entry(workspace, corpus, "near-duplicates", version=VERSION)
    if entry.has_file(_FILE_NAME):
        return load_npz(entry.directory / _FILE_NAME)["groups"]
    text = workspace.load_corpus(corpus).text
    groups = group_near_duplicates(text.ids, text.starts)
    entry.write_arrays({"groups": groups}, _FILE_NAME)
    return groups
