"""A directory of corpora or of models, with one subdirectory for each item, named by its id."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from embedlab.base.errors import CorruptFileError, EmbedlabError, NotFoundError
from embedlab.workspace.files import is_id, read_typed_json, remove_file, retry_file_operation, write_json
from embedlab.workspace.integrity import read_damage_mark, verify_item
from embedlab.workspace.marker import is_read_only, require_writable
from embedlab.workspace.records import Record
from embedlab.workspace.sharing import is_sample, redact_record
from embedlab.workspace.syncing import sync_directory

RECORD, UNFINISHED = "record.json", "unfinished"
SHARED = "shared"  # a marker file and not a record field, so that an item derived from a copied record is private


class DamagedItem(NamedTuple):
    id: str
    name: str
    noun: str
    file: str

    def __str__(self) -> str:
        return (
            f"The {self.noun} “{self.name}” is damaged, in {self.file}. Restore that file from a backup, or remove it."
        )


class ItemStore[R: Record]:
    """The items under `root`, each called a `noun`. A visitor's store also lists the shared items of `host`."""

    def __init__(
        self,
        root: Path,
        noun: str,
        record_type: type[R],
        host: ItemStore[R] | None = None,
        common_root: Path | None = None,
    ) -> None:
        self.root, self.noun, self._record_type = root, noun, record_type
        self._host, self._common_root = host, common_root
        if not is_read_only(root.parent):
            root.mkdir(exist_ok=True)

    def all(self) -> list[R]:
        """Return the records of the undamaged items, newest first. A visitor's include the host's shared items."""
        records = self.list_own()
        names = {record.name for record in records}
        for record in self._host.list_shared() if self._host else []:
            records.append(replace(record, name=f"{record.name} (the host's)") if record.name in names else record)
        return sorted(records, key=lambda record: -record.created)

    def list_own(self) -> list[R]:
        """Return the records of this user's own undamaged items, in arbitrary order."""
        return [item for item in self._load_items() if not isinstance(item, DamagedItem)]

    def list_shared(self) -> list[R]:
        """Return the items that visitors may read, as they see them."""
        return [self._redact_record(record) for record in self.list_own() if self.is_shared(record)]

    def is_shared(self, record: R | DamagedItem) -> bool:
        """Return True if `record` is one of the host's items and visitors may read it."""
        directory = (self._host or self).root / record.id
        return (directory / SHARED).exists() or (is_sample(record) and directory.exists())

    def set_shared(self, record: R, shared: bool) -> None:
        marker = self.root / record.id / SHARED
        if shared:
            marker.touch()
        else:
            remove_file(marker)
        sync_directory(marker.parent)

    def list_damaged(self) -> list[DamagedItem]:
        """Return this user's items whose record is unreadable, or that are marked as damaged."""
        return [item for item in self._load_items() if isinstance(item, DamagedItem)]

    def get(self, item_id: str) -> R:
        """Return the record with the id `item_id`, or raise NotFound or Damaged."""
        item = self._load_item(item_id) or (self._host._load_shared_item(item_id) if self._host else None)
        if isinstance(item, DamagedItem):
            raise CorruptFileError(str(item))
        if item is None:
            raise self._create_not_found_error()
        return item

    def get_by_name(self, name: str) -> R:
        """Return the record whose name is `name`, or raise NotFound or Damaged."""
        records = self.all()
        for record in records:
            if record.name == name:
                return record
        if item := next((item for item in self.list_damaged() if item.name == name), None):
            raise CorruptFileError(str(item))
        hint = f" There is: {', '.join(record.name for record in records[:10])}." if records else ""
        raise NotFoundError(f"There is no {self.noun} named “{name}”.{hint}")

    def is_own(self, record: R | DamagedItem) -> bool:
        """Return False if this is a visitor's store and `record` is one of the host's items."""
        return self._host is None or not (self._host.root / record.id).exists()

    def is_exclusive(self, record: R) -> bool:
        """Return True if this user owns `record` and its files are not those of a common model."""
        return self.is_own(record) and not record.common

    def _require_own(self, record: R | DamagedItem) -> None:
        if not self.is_own(record):
            if not self.is_shared(record):
                raise self._create_not_found_error()
            raise EmbedlabError(f"{record.name} is shared with the class, so only the host can change it.")

    def get_directory(self, record: R) -> Path:
        """Return the directory that holds the files of `record`, which may be the host's or a common model's."""
        if self._common_root and record.common:
            return self._common_root / record.common
        if self._host is None or self.is_own(record):
            return self.root / record.id
        if not self.is_shared(record):  # the caller's record predates `set_shared(record, False)`
            raise self._create_not_found_error()
        return self._host.root / record.id

    def verify_directory(self, record: R) -> Path:
        """Return the directory of `record`. Raise Damaged if a file in it does not match the manifest."""
        if file_name := verify_item(directory := self.get_directory(record)):
            raise CorruptFileError(str(DamagedItem(record.id, record.name, self.noun, file_name)))
        return directory

    @contextmanager
    def create_item(self, item_id: str) -> Iterator[Path]:
        """Yield the directory of the new item `item_id`. It is deleted unless the block saves the item's record."""
        require_writable(self.root.parent)
        directory = self.root / item_id
        with ExitStack() as stack:
            stack.callback(_finalise_item, directory)
            with self._get_cleanup_lock():
                directory.mkdir(exist_ok=True)
                (directory / UNFINISHED).touch()
                stack.enter_context(FileLock(directory / "draft.lock"))
            yield directory

    def save_record(self, record: R, **changes: Any) -> R:
        """Save `record` with the fields `changes` replaced, and return it. The first save lists the item."""
        self._require_own(record)
        record = replace(record, **changes)
        write_json(self.root / record.id / RECORD, asdict(record))
        return record

    def remove(self, record: R | DamagedItem) -> None:
        """Delete the item's directory. If that is a symlink, only the link is deleted."""
        self._require_own(record)
        require_writable(self.root.parent)
        if (directory := self.root / record.id).is_symlink():
            remove_file(directory)
            return
        with suppress(FileNotFoundError):  # an atomic rename, which needs no free space
            retry_file_operation(lambda: (directory / RECORD).replace(directory / UNFINISHED))
            sync_directory(directory)  # or a power loss could bring the record back without its files
        _remove_item_directory(directory)

    def remove_unfinished_items(self) -> None:
        """Delete the items that a killed process had partly written or partly removed."""
        with self._get_cleanup_lock():
            for directory in self._list_directories():
                if directory.is_symlink():
                    continue
                if (directory / UNFINISHED).is_file():
                    with suppress(Timeout, FileNotFoundError):
                        with FileLock(directory / "draft.lock", blocking=False):
                            pass
                        _finalise_item(directory)
                elif self._host is None:  # a visitor's empty directory may be about to receive a choice
                    with suppress(OSError):
                        directory.rmdir()

    def _create_not_found_error(self) -> NotFoundError:
        """Return the same error for a private item as for one that does not exist."""
        return NotFoundError(f"That {self.noun} has been removed{', or is not shared' if self._host else ''}.")

    def _load_shared_item(self, item_id: str) -> R | DamagedItem | None:
        item = self._load_item(item_id)
        if item is None or not self.is_shared(item):
            return None
        return item if isinstance(item, DamagedItem) else self._redact_record(item)

    def _redact_record(self, record: R) -> R:
        return redact_record(record, lambda name: any(r.name == name and self.is_shared(r) for r in self.list_own()))

    def _get_cleanup_lock(self) -> FileLock:
        return FileLock(self.root.with_suffix(".lock"))

    def _list_directories(self) -> list[Path]:
        return [path for path in self.root.iterdir() if is_id(path.name)] if self.root.exists() else []

    def _load_items(self) -> Iterator[R | DamagedItem]:
        return filter(None, (self._load_item(directory.name) for directory in self._list_directories()))

    def _load_item(self, item_id: str) -> R | DamagedItem | None:
        try:
            record = read_typed_json(self.root / item_id / RECORD, self._record_type) if is_id(item_id) else None
        except FileNotFoundError, NotADirectoryError:
            return None
        except CorruptFileError:
            return DamagedItem(item_id, item_id, self.noun, RECORD)
        if record and (file := read_damage_mark(self.get_directory(record))):
            return DamagedItem(item_id, record.name, self.noun, file)
        return record


def _finalise_item(directory: Path) -> None:
    """Keep the item in `directory` if it has a record, and otherwise delete it."""
    if (directory / RECORD).exists():
        for name in ("draft.lock", UNFINISHED):
            remove_file(directory / name)
    else:
        _remove_item_directory(directory)


def _remove_item_directory(directory: Path) -> None:
    """Delete `UNFINISHED` last, so that `remove_unfinished_items` completes an interrupted removal."""
    with suppress(OSError):
        for path in [path for path in directory.iterdir() if path.name != UNFINISHED]:
            if path.is_dir(follow_symlinks=False):
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
        shutil.rmtree(directory)
