from typing import TYPE_CHECKING

from embedlab.api.paths import AnyPath, expand_path
from embedlab.base.errors import NotFoundError
from embedlab.workspace.records import ModelRecord
from embedlab.workspace.workspace import Workspace

if TYPE_CHECKING:
    from embedlab.api.model import Model

AnyWorkspace = Workspace | AnyPath | None


def resolve_workspace(workspace: AnyWorkspace, *models: str | Model | None) -> Workspace:
    """Return `workspace`, opening it if it is a path. The default is that of the first Model, else EMBEDLAB_HOME."""
    if workspace is not None:
        return workspace if isinstance(workspace, Workspace) else Workspace(expand_path(workspace))
    return next(filter(None, (getattr(model, "workspace", None) for model in models)), None) or Workspace()


def resolve_model_record(workspace: Workspace, model: str | Model) -> ModelRecord:
    """Return the record of `model`, a name or a Model. Raises NotFound if it is not in `workspace`."""
    if isinstance(model, str):
        return workspace.models.get_by_name(model)
    try:
        return workspace.models.get(model.record.id)
    except NotFoundError:
        if model.workspace is None or model.workspace.root == workspace.root:
            raise
        raise NotFoundError(
            f"The model {model.name} is in the workspace {model.workspace.root}, and this call uses {workspace.root}. "
            "Export it and import it there."
        ) from None
