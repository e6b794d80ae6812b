"""The base of operators that ask where to save a file."""

from pathlib import Path
from typing import Any, ClassVar

import bpy

from .job_operator import JobOperator
from .operators import Outcome

# From Blender 4.5, a path that starts with // draws a warning unless this is declared.
_RELATIVE: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


class SaveOperator(JobOperator):
    """Blender's `ExportHelper` allows only one suffix, and here the suffix chooses the format."""

    ending: ClassVar[str]  # After the .blend's own name, it makes the name that is suggested.

    filepath: bpy.props.StringProperty(  # type: ignore[valid-type]
        name="File Path", description="Its ending chooses the format", subtype="FILE_PATH", options=_RELATIVE
    )
    check_existing: bpy.props.BoolProperty(default=True, options={"HIDDEN"})  # type: ignore[valid-type]

    def destination(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        assert context.window_manager
        if not self.filepath:
            model = Path(bpy.data.filepath or "untitled")
            self.filepath = str(model.with_name(model.stem + self.ending))
        context.window_manager.fileselect_add(self)
        self.is_after_dialog = True
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """The file browser calls this as the name is typed. A name with no suffix gets the usual one."""
        if not Path(self.filepath).name or Path(self.filepath).suffix or self.filepath.endswith(("/", "\\")):
            return False
        self.filepath += self.ending[self.ending.rindex(".") :]
        return True
