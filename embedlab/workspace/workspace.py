"""The directory that holds a user's corpora, models and jobs."""

import copy
import itertools
import shutil
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import BaseFileLock, FileLock

from embedlab.base.errors import CorruptFileError, EmbedlabError, NotFoundError
from embedlab.base.paths import get_default_home
from embedlab.workspace.charges import count_charged_bytes, evict_cache
from embedlab.workspace.integrity import load_manifest, seal_item
from embedlab.workspace.item_store import DamagedItem, ItemStore
from embedlab.workspace.marker import MARKER, open_or_create_workspace, require_writable
from embedlab.workspace.quota import Quota, count_directory_bytes, load_quota
from embedlab.workspace.records import CorpusRecord, ModelRecord, Record
from embedlab.workspace.sharing import is_sample
from embedlab.workspace.syncing import sync_directory

if TYPE_CHECKING:
    from embedlab.base.arrays import Array
    from embedlab.corpus.corpus import Corpus
    from embedlab.embedding.embedding import Embedding

MAX_NAME_LENGTH = 100
HOST = "host"
_MIN_FREE_BYTES = 10**8  # of the disk, which visitors cannot fill


class Workspace:
    """A directory of corpora, models and jobs. A missing or empty directory becomes a workspace.

    In a classroom, each visitor has a workspace inside the host's. It also lists the host's shared items, read-only.

    Args:
        root: The directory. The default is `EMBEDLAB_HOME`, or else the user's data directory.
        host: The host's workspace, if this one is a visitor's.

    Attributes:
        root: The absolute path of the directory.
        corpora: The stored corpora. `corpora.all()` returns their records, newest first.
        models: The stored models. `models.all()` returns their records, newest first.
        common: The models that visitors trained on shared corpora, each stored once for the whole class.
        host: The host's workspace, which is this one unless `is_visitor`.
        owner: "host", or the visitor's id.

    Raises:
        EmbedlabError: `root` is neither missing, empty nor a workspace of a known format.
    """

    def __init__(self, root: str | Path | None = None, host: Workspace | None = None) -> None:
        if not isinstance(root, str | PathLike | None):
            raise EmbedlabError(f"root must be a path, not {root!r}.")
        self.root = Path(root or get_default_home()).expanduser().resolve()
        open_or_create_workspace(self.root)
        self.host: Workspace = host or self
        self.owner, self.is_visitor = self.root.name if host else HOST, host is not None
        self._job_id: str | None = None
        self.common: ItemStore[ModelRecord] = (
            host.common if host else ItemStore(self.root / "common", "model", ModelRecord)
        )
        corpora, models = (host.corpora, host.models) if host else (None, None)
        self.corpora: ItemStore[CorpusRecord] = ItemStore(self.root / "corpora", "corpus", CorpusRecord, corpora)
        self.models: ItemStore[ModelRecord] = ItemStore(
            self.root / "models", "model", ModelRecord, models, self.common.root
        )
        self.stores: list[ItemStore[Any]] = [self.models, self.corpora]
        self._records_lock = FileLock(self.root / "records.lock")

    def open_owner_workspace(self, owner: str) -> Workspace:
        """Return the workspace of `owner` ("host" or a visitor's id), creating it if necessary."""
        return self.host if owner == HOST else Workspace(self.host.root / "visitors" / owner, self.host)

    def list_visitors(self) -> list[Workspace]:
        """Return the workspaces of all the host's visitors."""
        workspaces = []
        for marker in sorted(self.host.root.glob(f"visitors/*/{MARKER}")):
            with suppress(EmbedlabError):  # it is not a workspace
                workspaces.append(self.open_owner_workspace(marker.parent.name))
        return workspaces

    def bind_job(self, job_id: str) -> Workspace:
        """Return a copy of this object that records `job_id` in the manifest of each item that it stores."""
        workspace = copy.copy(self)
        workspace._job_id = job_id
        return workspace

    def find_job_output(self, job_id: str) -> dict[str, str]:
        """Return {"model": id} or {"corpus": id} for the item that the job `job_id` stored as its last step, or {}.

        Subsets and samples are skipped, since a job may store one as an intermediate step.
        """
        corpora = [corpus for corpus in self.corpora.list_own() if not (corpus.part_of or corpus.sample)]
        for store, records in ((self.models, self.models.list_own()), (self.corpora, corpora)):
            for record in records:
                if load_manifest(store.root / record.id).job == job_id:
                    return {store.noun: record.id}
        return {}

    @property
    def quota(self) -> Quota:
        """The limits that the host has set for each visitor."""
        return load_quota(self.host.root)

    def count_used_bytes(self) -> int:
        """Return the size of this workspace, plus that of the common models and cached results charged to it."""
        directories = (self.models.get_directory(model) for model in self.models.list_own() if model.common)
        common_bytes = sum(path.stat().st_size for directory in directories for path in directory.glob("*.npy"))
        return count_directory_bytes(self.root) + count_charged_bytes(self.root, self.host.root) + common_bytes

    def check_disk_quota(self, extra_bytes: float = 0) -> None:
        """Check that `extra_bytes` can be stored. A visitor's cached results are evicted if that is necessary.

        Raises:
            EmbedlabError: The workspace is read-only, or a visitor would exceed their quota or fill the host's disk.
        """
        require_writable(self.root)
        if not self.is_visitor:
            return
        limit_mb = self.quota.disk_mb
        if self.count_used_bytes() + extra_bytes > limit_mb * 1e6:
            evict_cache(self.root, self.host.root)
            message = f"That would exceed your {limit_mb:,} MB of space."
            if self.count_used_bytes() + extra_bytes > limit_mb * 1e6:
                raise EmbedlabError(f"{message} Delete a model or a corpus, or ask for less.")
            if self._job_id:  # the job may have lost its own results, and would recompute them indefinitely
                raise EmbedlabError(f"{message} Your cached results have been cleared: try again, or ask for less.")
        if shutil.disk_usage(self.root).free < _MIN_FREE_BYTES + extra_bytes:
            raise EmbedlabError("The host's disk is nearly full.")

    def require_host(self, task: str) -> None:
        """Raise an EmbedlabError whose message begins with `task` if this is a visitor's workspace."""
        if self.is_visitor:
            raise EmbedlabError(f"{task} is for the host. Ask them to do it for the class.")

    def check_name(self, name: str) -> str:
        """Return `name` with its whitespace normalised, if a new item can have it.

        Corpora and models share one namespace, so that `remove(name)` is never ambiguous.

        Raises:
            EmbedlabError: `name` is empty, too long, unprintable or in use.
        """
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
            excerpt = f"{name[:40]!r}{'…' * (len(name) > 40)}"
            raise EmbedlabError(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters, not {excerpt}.")
        if name in self._list_names():
            raise EmbedlabError(f"The name “{name}” is taken. Choose another, or remove that one first.")
        return name

    def get_store(self, record: CorpusRecord | ModelRecord) -> ItemStore[Any]:
        """Return `corpora` or `models`, according to the type of `record`."""
        return self.corpora if isinstance(record, CorpusRecord) else self.models

    def is_shared(self, record: CorpusRecord | ModelRecord) -> bool:
        """Return True if `record` is the host's and a classroom's visitors may read it. A sample corpus always is."""
        return self.get_store(record).is_shared(record)

    def set_shared(self, record: CorpusRecord | ModelRecord, shared: bool) -> None:
        """Share the host's item `record` with visitors, or make it private if `shared` is False. It is idempotent.

        Sharing a model does not share its corpus. Visitors keep what they made from an item that becomes private.

        Raises:
            EmbedlabError: The caller is a visitor, or `shared` is False for a sample corpus.
            NotFound: The item has been removed.
        """
        self.require_host("Sharing")
        store = self.get_store(record)
        with self._lock_records():
            record = store.get(record.id)
            if not is_sample(record):
                store.set_shared(record, shared)
            elif not shared:
                raise EmbedlabError(f"{record.name} is a sample, and samples are always shared with the class.")

    def get_test_set_path(self, key: str) -> Path:
        """Return the file of the test set `key` ("KIND:HASH:FILE"), which may not exist.

        A visitor gets the host's file only if a corpus that the visitor can read lists `key` in `own_scores`.
        """
        own_path, host_path = (root / "test-sets" / f"{key.split(':')[1]}.json" for root in (self.root, self.host.root))
        is_inherited = not own_path.exists() and any(key in corpus.own_scores for corpus in self.corpora.all())
        return host_path if is_inherited and host_path.exists() else own_path

    def get_private_directory(self, record: CorpusRecord | ModelRecord) -> Path:
        """Return the directory for this user's own files about `record`, which may be the host's."""
        store = self.get_store(record)
        if not store.is_own(record) and not (store.root / record.id).exists():
            (store.root / record.id).mkdir(exist_ok=True)
            sync_directory(store.root)
        return store.root / record.id

    def load_corpus(self, record: CorpusRecord) -> Corpus:
        """Return the memory-mapped corpus of `record`. All callers in a process share one instance.

        Raises:
            NotFound: The corpus has been removed, or is private.
            Damaged: One of its files does not match its manifest.
        """
        from embedlab.workspace import loading

        return loading.load_corpus(self.corpora, self.corpora.get(record.id))

    def load_embedding(self, record: ModelRecord) -> Embedding:
        """Return the memory-mapped embedding of the model `record`. All callers in a process share one instance.

        Raises:
            NotFound: The model has been removed, or is private.
            Damaged: One of its files does not match its manifest.
        """
        from embedlab.workspace import loading

        return loading.load_embedding(self.models, self.models.get(record.id))

    def load_model_array(self, record: ModelRecord, name: str) -> Array | None:
        """Return the array `name` (such as "outputs") of the model `record`, or None if it has no such array."""
        from embedlab.workspace import loading

        return loading.load_optional_array(self.models.get_directory(record), name)

    def save_model(
        self,
        record: ModelRecord,
        embedding: Embedding,
        extra_arrays: Mapping[str, Array],
        store: ItemStore[ModelRecord] | None = None,
    ) -> ModelRecord:
        """Store `embedding` and `extra_arrays` as the model `record`, in `store` (by default `models`).

        Returns:
            The stored record, whose name has a numeric suffix if `record.name` is in use.

        Raises:
            EmbedlabError: The workspace is read-only, or a visitor's quota is exceeded.
        """
        from embedlab.workspace import loading

        store = store or self.models
        with store.create_item(record.id) as directory:
            loading.save_embedding(directory, embedding, extra_arrays)
            return self.publish_item(store, record)

    def find_training_corpus(self, model: ModelRecord) -> CorpusRecord | None:
        """Return the corpus that `model` was trained on, or None if that is missing, private or damaged."""
        with suppress(NotFoundError, CorruptFileError):
            return self.corpora.get(model.corpus_id or "")
        return None

    def list_damaged(self) -> list[DamagedItem]:
        """Return this user's models and corpora that are known to be damaged."""
        return [item for store in self.stores for item in store.list_damaged()]

    def update_record[R: Record](self, store: ItemStore[R], record: R, **changes: Any) -> R:
        """Set the fields `changes` in the stored version of `record` in `store`, and return the new record.

        Raises:
            EmbedlabError: A new name is invalid or in use, or the item is the host's and the caller is a visitor.
            NotFound: The item has been removed.
        """
        with self._lock_records():
            current = store.get(record.id)
            if changes.get("name", current.name) != current.name:
                changes["name"] = self.check_name(changes["name"])
            return store.save_record(current, **changes)

    def remove(self, name: str) -> Record | DamagedItem:
        """Delete a corpus or model, with its cached results. The models of a deleted corpus remain.

        Args:
            name: The item's name, or its id if its record is damaged.

        Returns:
            The record of the deleted item, or its DamagedItem if it was damaged.

        Raises:
            NotFound: No item has that name.
            EmbedlabError: The workspace is read-only, or the item is the host's and the caller is a visitor.
        """
        with self._lock_records():
            for store, item in self._list_items():
                if item.name == name:
                    store.remove(item)
                    return item
        raise NotFoundError(f"There is no corpus or model named “{name}”.")

    def publish_item[R: Record](self, store: ItemStore[R], record: R, predecessor: R | None = None) -> R:
        """Sync the complete item `record`, list it in `store`, then remove `predecessor`, whose sharing it inherits.

        Returns:
            The stored record. A name that is in use by now gets a numeric suffix, so that no work is lost.

        Raises:
            EmbedlabError: The workspace is read-only, or a visitor's quota is exceeded.
        """
        self.check_disk_quota()
        seal_item(store.root / record.id, self._job_id)
        with self._lock_records():
            stem = " ".join("".join(c if c.isprintable() else " " for c in record.name).split()) or store.noun
            name = _find_free_name(stem, self._list_names(excluded_id=predecessor.id if predecessor else None))
            if predecessor and store.is_shared(predecessor):
                store.set_shared(record, True)
            record = store.save_record(record, name=name)
            if predecessor:
                store.remove(predecessor)
            return record

    def rename_duplicates(self) -> None:
        """Give the older of two corpora with one name a suffix. A kill while one replaces the other leaves both."""
        if len({corpus.name for corpus in self.corpora.list_own()}) == len(self.corpora.list_own()):
            return
        with self._lock_records():
            seen_names = set()
            for corpus in sorted(self.corpora.list_own(), key=lambda corpus: -corpus.created):
                if corpus.name in seen_names:
                    self.corpora.save_record(corpus, name=_find_free_name(corpus.name, self._list_names()))
                seen_names.add(corpus.name)

    def _lock_records(self) -> BaseFileLock:
        require_writable(self.root)
        return self._records_lock

    def _list_items(self) -> list[tuple[ItemStore[Any], Record | DamagedItem]]:
        return [(store, item) for store in self.stores for item in (*store.all(), *store.list_damaged())]

    def _list_names(self, excluded_id: str | None = None) -> set[str]:
        return {item.name for _, item in self._list_items() if item.id != excluded_id}


def _find_free_name(stem: str, used_names: set[str]) -> str:
    numbered = (f"{stem[: MAX_NAME_LENGTH - 6]}-{number}" for number in itertools.count(2))
    return next(name for name in itertools.chain([stem[:MAX_NAME_LENGTH]], numbered) if name not in used_names)
