"""The one way to run a long job from an operator: at once from a script, in slices from the interface."""

import time
import traceback
from typing import Any

import bpy

from ...core.base import Job, Progress, finish
from .events import is_navigation
from .operators import Outcome, refuse

SLICE_SECONDS = 0.04
_LONGEST_SLICE = 5  # Times that, where Blender is slow to redraw.

_BEFORE_UNDO: list[Any] = [bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre]


class JobOperator(bpy.types.Operator):
    """The base of operators that take a while. A subclass writes `job`, a generator.

    A job that is cancelled is closed, so its `finally` blocks run. To leave the scene as it was, it
    should change the scene only after its last `yield`. A `ValueError` is shown to the user as it is.
    """

    is_after_dialog = False  # Blender ends a dialog by calling `execute`, which must then not block.

    def job(self, context: bpy.types.Context) -> Job[Outcome | None]:
        """Do the work, yielding often. Return nothing, or `{"CANCELLED"}` if nothing was done."""
        raise NotImplementedError

    def unlock_scene(self) -> None:
        """Let the user work on. Until a job calls this, only the view can be changed.

        From here on the job must hold no Blender data across a `yield`.
        """
        if run := _runs.get(self.bl_idname):
            run.locks_scene = False

    def execute(self, context: bpy.types.Context) -> Outcome:
        if self.is_after_dialog and context.window:
            return self._run_in_slices(context)
        _stop(self.bl_idname)
        try:
            return finish(self.job(context)) or {"FINISHED"}
        except Exception as error:
            return self._fail(error)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if bpy.app.background or not context.window:
            return self.execute(context)
        return self._run_in_slices(context)

    def _run_in_slices(self, context: bpy.types.Context) -> Outcome:
        assert context.window_manager
        _stop(self.bl_idname)
        self._run = _Run(self.bl_idname, self.bl_label, context)
        outcome = self._advance(context)
        if "RUNNING_MODAL" in outcome:
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if self._run.abandoned:
            self._run.stop()
            return {"CANCELLED", "PASS_THROUGH"}
        if event.type == "ESC" and event.value == "PRESS":
            self._run.stop()
            self.report({"INFO"}, f"{self.bl_label} canceled")
            return {"CANCELLED"}
        if event.type == "TIMER":
            return self._advance(context)
        return {"RUNNING_MODAL"} if self._run.locks_scene and not is_navigation(event) else {"PASS_THROUGH"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender calls this when the window closes or another file is opened."""
        if hasattr(self, "_run"):
            self._run.stop()

    def _advance(self, context: bpy.types.Context) -> Outcome:
        run = self._run
        now = time.perf_counter()
        # Three times what Blender took since the last slice, so that most of the time goes to the job.
        deadline = now + min(max(3 * (now - run.paused_at), SLICE_SECONDS), _LONGEST_SLICE * SLICE_SECONDS)
        try:
            job = run.job = run.job or self.job(context)
            progress = next(job)
            while time.perf_counter() < deadline:
                progress = next(job)
        except StopIteration as end:
            run.stop()
            return end.value or {"FINISHED"}
        except Exception as error:
            run.stop()
            return self._fail(error)
        run.show(progress)
        run.paused_at = time.perf_counter()
        return {"RUNNING_MODAL"}

    def _fail(self, error: Exception) -> Outcome:
        if isinstance(error, ValueError):
            return refuse(self, error)
        traceback.print_exception(error)
        return refuse(self, f"{self.bl_label} failed: {type(error).__name__}: {error}")


class _Run:
    """A job under way, with its timer and status text. Blender can free the operator without notice."""

    def __init__(self, idname: str, label: str, context: bpy.types.Context) -> None:
        assert context.window_manager
        self.job: Job[Outcome | None] | None = None
        self.locks_scene = True
        self.abandoned = False
        self.paused_at = time.perf_counter()
        self._idname, self._label = idname, label
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        if not _runs:
            for handlers in _BEFORE_UNDO:
                handlers.append(_abandon_those_holding_data)
        _runs[idname] = self

    def show(self, progress: Progress) -> None:
        _set_status(f"{self._label}: {progress.stage} {progress.fraction:.0%}      Esc to cancel")

    def abandon(self) -> None:
        self.abandoned = True
        if self.job:
            self.job.close()

    def stop(self) -> None:
        if _runs.get(self._idname) is not self:
            return
        assert bpy.context.window_manager
        del _runs[self._idname]
        bpy.context.window_manager.event_timer_remove(self._timer)
        _set_status(None)
        if not _runs:
            for handlers in _BEFORE_UNDO:
                handlers.remove(_abandon_those_holding_data)
        self.abandon()


_runs: dict[str, _Run] = {}


def _set_status(text: str | None) -> None:
    if workspace := bpy.context.workspace:
        workspace.status_text_set(text)


def _stop(idname: str) -> None:
    if run := _runs.get(idname):
        run.stop()


def stop_all() -> None:
    for run in list(_runs.values()):
        run.stop()


def _abandon_those_holding_data(*_: object) -> None:
    """Undo frees Blender's data, and can come from another window."""
    for run in _runs.values():
        if run.locks_scene:
            run.abandon()
