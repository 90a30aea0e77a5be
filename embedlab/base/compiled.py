"""numba decorators. Kernels release the GIL, so that threads can run them in parallel, and are cached on disk."""

import ast
import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

_IMPORT_ROOT = Path(__file__).parents[2]

# These functions cannot allocate, and in return do no reference counting, which is atomic and so slow in an inner loop.
# Unlike njit, register_jitable compiles no wrapper for calls from Python, which only kernels need.
compile_inline: Any = register_jitable(fastmath=True, error_model="numpy", forceinline=True, _nrt=False)


def compile_kernel(function: Callable[..., Any]) -> Any:
    """Compile `function`, with a disk cache that is keyed on every source file that it can reach.

    numba checks only the function's own file, although its machine code includes imported functions and constants.
    It names cache files after `__qualname__`, so a hash there gives each version of the sources its own files.
    """
    function.__qualname__ += f"_{_hash_sources(function.__module__)}"
    return numba.njit(function, nogil=True, fastmath=True, error_model="numpy", cache=True)


@cache
def _hash_sources(module: str) -> str:
    """Hash `module` and the embedlab modules that it imports, directly or not."""
    modules = [module]
    for name in modules:
        modules += sorted(_read_module(name)[1].difference(modules))
    return hashlib.sha256(b"".join(_read_module(name)[0] for name in modules)).hexdigest()[:12]


@cache
def _read_module(module: str) -> tuple[bytes, set[str]]:
    """Return the source's digest and its top-level embedlab imports. The source is empty if `module` has no file."""
    stem = _IMPORT_ROOT.joinpath(*module.split("."))
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    source, imported = path.read_bytes() if path.exists() else b"", set[str]()
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.update([f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)])
    return hashlib.sha256(source).digest(), {name for name in imported if name.startswith("embedlab.")}
