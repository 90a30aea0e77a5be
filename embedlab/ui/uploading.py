from typing import Any

import streamlit as st

from embedlab.ui.state import get_workspace


def draw_file_uploader(label: str, *, max_mb: int | None = None, **options: Any) -> Any:
    """Draw `st.file_uploader`, limited to `max_mb` and to a visitor's quota, which ClassroomMiddleware enforces."""
    limits = [max_mb, get_workspace().quota.upload_mb if get_workspace().is_visitor else None]
    return st.file_uploader(label, max_upload_size=min(filter(None, limits), default=None), **options)
