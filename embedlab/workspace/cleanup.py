"""Delete what killed processes left behind, and mark damaged items."""

import time
from contextlib import suppress
from pathlib import Path

from embedlab.workspace.files import is_temporary_name
from embedlab.workspace.integrity import verify_item
from embedlab.workspace.marker import is_read_only
from embedlab.workspace.workspace import Workspace

_STALE_SECONDS = 600


def remove_stale_files(host: Workspace) -> None:
    """Check the sizes of every item's files and, unless `host` is read-only, delete stale files."""
    workspaces, cutoff = [host, *host.list_visitors()], time.time() - _STALE_SECONDS
    stores = [host.common, *(store for workspace in workspaces for store in workspace.stores)]
    for store in stores:
        for record in store.list_own():
            with suppress(FileNotFoundError):
                verify_item(store.get_directory(record), checksums=False)
    if is_read_only(host.root):
        return
    for store in stores:
        with suppress(PermissionError):  # another user's lock file or item
            store.remove_unfinished_items()
    for workspace in workspaces:
        workspace.rename_duplicates()
    _remove_unused_common_models(host, workspaces, cutoff)
    _remove_temporary_files(host.root, cutoff)


def _remove_unused_common_models(host: Workspace, workspaces: list[Workspace], cutoff: float) -> None:
    if any(workspace.models.list_damaged() for workspace in workspaces if workspace.is_visitor):
        return  # a damaged record may refer to any of them, and may yet be restored
    used_ids = {model.common for workspace in workspaces for model in workspace.models.list_own()}
    for model in host.common.list_own():
        if model.id not in used_ids and model.created < cutoff:
            host.common.remove(model)


def _remove_temporary_files(root: Path, cutoff: float) -> None:
    for path in root.rglob(".*.draft"):  # rglob does not follow symlinks
        with suppress(OSError):
            if is_temporary_name(path.name) and not path.is_symlink() and path.stat().st_mtime < cutoff:
                path.unlink()
