"""What operators do alike: say why they are greyed out, take the panel's settings, and refuse."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import bpy

if TYPE_CHECKING:
    from bpy.stub_internal.rna_enums import OperatorReturnItems

    Outcome = set[OperatorReturnItems]
else:
    Outcome = set


def enabled_unless(operator: type[bpy.types.Operator], reason: str) -> bool:
    """For `poll`. A reason greys the button out, and is shown in its tooltip."""
    if reason:
        operator.poll_message_set(reason)
    return not reason


def outside_object_mode(context: bpy.types.Context) -> str:
    """A reason for `enabled_unless`, or nothing."""
    return "" if context.mode == "OBJECT" else "Switch to Object Mode"


def fill_in(operator: bpy.types.Operator, values: Mapping[str, object]) -> None:
    """Give these values to the arguments that were left out."""
    for name, value in values.items():
        if not operator.properties.is_property_set(name):
            setattr(operator, name, value)


def refuse(operator: bpy.types.Operator, reason: str | ValueError) -> Outcome:
    operator.report({"ERROR"}, str(reason))
    return {"CANCELLED"}


def refusing(operator: bpy.types.Operator, work: Callable[[], Outcome]) -> Outcome:
    """Do the work. A `ValueError` is shown to the user as it is."""
    try:
        return work()
    except ValueError as error:
        return refuse(operator, error)
