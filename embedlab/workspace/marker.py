"""`workspace.json`, which marks a directory as a workspace and gives its format."""

import json
import os
from pathlib import Path

from embedlab.base.errors import EmbedlabError
from embedlab.workspace.files import is_temporary_name, retry_file_operation, write_json

FORMAT, MARKER = 1, "workspace.json"
# An operating system creates these in a directory or volume that its user regards as empty.
_SYSTEM_NAMES = {
    *("lost+found", ".directory", ".snapshot", ".zfs"),
    *(".DS_Store", ".localized", ".fseventsd", ".Spotlight-V100", ".TemporaryItems", ".Trashes"),
    *("desktop.ini", "Thumbs.db", "System Volume Information", "$RECYCLE.BIN"),
}
_ADVICE = "Set EMBEDLAB_HOME to a new or empty directory."


def open_or_create_workspace(root: Path) -> None:
    """Check that `root` is a workspace, or make it one if it is missing or empty.

    Raises:
        EmbedlabError: `root` holds other files, has a later format or cannot be created. It is left unmodified.
    """
    try:
        if not os.path.lexists(root / MARKER):
            _create_marker(root)
        _check_marker(root)
    except OSError as error:
        reason = "It is not a directory" if isinstance(error, FileExistsError) else error.strerror
        raise EmbedlabError(f"{root} cannot be used as a workspace. {reason}. {_ADVICE}") from error


def require_writable(root: Path) -> None:
    """Raise EmbedlabError if this process cannot write to the workspace at `root`."""
    if is_read_only(root):
        raise EmbedlabError(
            f"The workspace {root} is read-only, and this operation writes to it. "
            "Make it writable, or set EMBEDLAB_HOME to a writable copy."
        )


def is_read_only(root: Path) -> bool:
    return not os.access(root, os.W_OK) and root.exists()


def _create_marker(root: Path) -> None:
    root.mkdir(parents=True, exist_ok=True)
    names = sorted(path.name for path in root.iterdir() if not _is_ignored(path.name))
    # Tested after the listing: a concurrent process creates the marker before any other name in it.
    if os.path.lexists(root / MARKER):
        return
    if names:
        raise EmbedlabError(
            f"{root} is neither empty nor an embedlab workspace: it holds {names[0]!r} and no {MARKER}. {_ADVICE}"
        )
    if is_read_only(root):
        raise EmbedlabError(f"{root} is read-only, so a workspace cannot be created there. {_ADVICE}")
    write_json(root / MARKER, {"format": FORMAT})


def _is_ignored(name: str) -> bool:
    """A temporary file is ignored too: it is the marker of a concurrent or interrupted creation."""
    return name in _SYSTEM_NAMES or name.startswith(("._", ".Trash-")) or is_temporary_name(name)


def _check_marker(root: Path) -> None:
    try:
        content = json.loads(retry_file_operation((root / MARKER).read_bytes))
    except ValueError:
        content = None
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is int and version > FORMAT:
        raise EmbedlabError(f"The workspace {root} was made by a newer embedlab. Upgrade to open it.")
    if type(version) is not int or content != {"format": FORMAT}:
        raise EmbedlabError(
            f"{root} is not an embedlab workspace: its {MARKER} is another program's, or is damaged. {_ADVICE} "
            f"If it is a workspace, restore that file to {json.dumps({'format': FORMAT})}."
        )
