"""Adding, changing and removing rules."""

import math
import re
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty

from ....core import Finding
from ....core.base import finish
from ....core.results import Rule, without_repeats
from ...findings import store
from ...findings.kept import KeptScan
from ...scene.objects import find_objects, unique_name
from ...scene.rule_sides import COLLECTION, MATERIAL
from ...scene.stored_review import StoredReview, read_review
from ...ui.operators import Outcome, refuse
from ...ui.units import as_typed, metres_per_unit
from .accepting import measured
from .editing import NOT_REMEMBERED, UNSEEN, ReviewOperator

_SHARE_STEPS = 20  # A share that is taken from a row is rounded up to one of these.
_USUAL_LIMIT = 0.002  # In metres.
_LIMITS = ("use_intrusion", "max_intrusion"), ("use_buried", "max_buried")


def _suggestions(_operator: object, context: Any, _typed: str) -> list[str]:
    return [
        "*",
        *(COLLECTION + each.name for each in bpy.data.collections),
        *(MATERIAL + each.name for each in bpy.data.materials),
        *dict.fromkeys(_pattern(unique_name(obj)) for obj in context.scene.objects),
    ]


_SIDE: dict[str, Any] = {
    "description": "A name with * and ? as wildcards, collection:NAME or material:NAME",
    "options": NOT_REMEMBERED,
    "search": _suggestions,
}


class _RuleOperator(ReviewOperator):
    a: StringProperty(name="Allow", **_SIDE)  # type: ignore[valid-type]
    b: StringProperty(name="To Overlap", **_SIDE)  # type: ignore[valid-type]
    use_intrusion: BoolProperty(  # type: ignore[valid-type]
        name="Limit Intrusion", description="Limit the intrusion", options=NOT_REMEMBERED
    )
    max_intrusion: FloatProperty(  # type: ignore[valid-type]
        name="Intrusion",
        description="A clash with a greater intrusion still fails",
        subtype="DISTANCE",
        min=0.0,
        default=_USUAL_LIMIT,
        precision=4,
        options=NOT_REMEMBERED,
    )
    use_buried: BoolProperty(name="Limit Share", description="Limit the buried share", options=NOT_REMEMBERED)  # type: ignore[valid-type]
    max_buried: FloatProperty(  # type: ignore[valid-type]
        name="Buried Share",
        description="A clash still fails if more of the smaller object is buried. 0.4 is 40%",
        soft_min=0.0,
        soft_max=1.0,
        default=0.4,
        options=NOT_REMEMBERED,
    )

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "a")
        layout.prop(self, "b")
        for heading, (switch, limit) in zip(("Up to Intrusion", "Up to Buried"), _LIMITS, strict=True):
            row = layout.row(heading=heading)
            row.prop(self, switch, text="")
            field = row.row()
            field.enabled = getattr(self, switch)
            field.prop(self, limit, text="")

    def rule(self, otherwise: Rule) -> Rule:
        """From the arguments. To give a limit turns it on, unless its switch is given too."""
        given = self.properties.is_property_set
        fields: dict[str, Any] = {side: getattr(self, side) for side in "ab" if given(side)}
        for switch, limit in _LIMITS:
            if given(switch) or given(limit):
                is_on = getattr(self, switch) or not given(switch)
                fields[limit] = as_typed(getattr(self, limit)) if is_on else None
        return replace(otherwise, **fields)

    def show(self, rule: Rule) -> None:
        """Fill in the dialog, or the panel that adjusts the last operation."""
        self.a, self.b = rule.a, rule.b
        for switch, limit in _LIMITS:
            setattr(self, switch, getattr(rule, limit) is not None)
            if getattr(self, switch):
                setattr(self, limit, getattr(rule, limit))

    def ask(self, context: Any, rule: Rule) -> Outcome:
        self.show(rule)
        outcome: Outcome = context.window_manager.invoke_props_dialog(self, width=380)
        return outcome


class ELBOWROOM_OT_add_rule(_RuleOperator):
    """Say which objects may overlap, and how far. It holds for objects that are added later too"""

    bl_idname = "elbowroom.add_rule"
    bl_label = "Add Rule"

    def invoke(self, context: Any, event: bpy.types.Event) -> Outcome:
        if self.a and self.b:
            return self.execute(context)
        return self.ask(context, Rule("*", "*", max_intrusion=_USUAL_LIMIT / metres_per_unit(context.scene)))

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        rule = self.rule(Rule(self.a, self.b))
        return replace(stored_review, rules=tuple(dict.fromkeys((*stored_review.rules, rule))))


class ELBOWROOM_OT_allow_like_finding(_RuleOperator):
    """Add a rule for objects that are named like these two, up to about as far as these overlap"""

    bl_idname = "elbowroom.allow_like_finding"
    bl_label = "Allow Findings Like This"
    bl_options = {"REGISTER", "UNDO"}

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        if self.a and self.b:  # It is being adjusted, and the row has left the list.
            rule = self.rule(Rule(self.a, self.b))
        else:
            current = store.listed_in(context)
            if not (current and current.chosen and (finding := current.findings[current.chosen]).is_clash):
                raise ValueError("Choose a clash in the list first")
            current.require_unchanged([finding])
            rule = self.rule(_like(current, *finish(measured(current, [finding]))))
            self.show(rule)
        self.report({"INFO"}, f"{rule.a} may now overlap {rule.b}")
        others = (each for each in stored_review.rules if not _takes_in(rule, each))
        return replace(stored_review, rules=(*others, rule))


class ELBOWROOM_OT_edit_rule(_RuleOperator):
    """Change this rule's sides or limits"""

    bl_idname = "elbowroom.edit_rule"
    bl_label = "Edit Rule"

    index: IntProperty(description="Counted from 0", options=UNSEEN)  # type: ignore[valid-type]

    def invoke(self, context: Any, event: bpy.types.Event) -> Outcome:
        try:
            return self.ask(context, _numbered(read_review(context.scene), self.index))
        except ValueError as error:
            return refuse(self, error)

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        old = _numbered(stored_review, self.index)
        rules = (self.rule(old) if each == old else each for each in stored_review.rules)
        return replace(stored_review, rules=tuple(dict.fromkeys(rules)))


class ELBOWROOM_OT_remove_rule(ReviewOperator):
    """Remove this rule. What only it allowed returns to the list"""

    bl_idname = "elbowroom.remove_rule"
    bl_label = "Remove Rule"

    index: IntProperty(description="Counted from 0", options=UNSEEN)  # type: ignore[valid-type]

    def edit(self, context: bpy.types.Context, stored_review: StoredReview) -> StoredReview:
        old = _numbered(stored_review, self.index)
        return replace(stored_review, rules=tuple(each for each in stored_review.rules if each != old))


def _numbered(stored_review: StoredReview, index: int) -> Rule:
    if not 0 <= index < len(stored_review.rules):
        raise ValueError(stored_review.problem or f"There is no rule {index}")
    return stored_review.rules[index]


def _takes_in(rule: Rule, other: Rule) -> bool:
    """Whether the other has the same sides and allows nothing more."""
    limits = ((getattr(rule, limit), getattr(other, limit)) for _, limit in _LIMITS)
    return {rule.a, rule.b} == {other.a, other.b} and all(
        mine is None or (theirs is not None and theirs <= mine) for mine, theirs in limits
    )


def _like(current: KeptScan, finding: Finding) -> Rule:
    sources = [current.instance(name).source for name in (finding.b, finding.a)]
    objects = find_objects(sources)
    a, b = (_pattern(unique_name(objects[uid])) for uid in sources)
    if finding.verdict == "duplicate":
        return Rule(a, b)
    if finding.buried is not None and finding.key not in current.status.larger_b:
        most = max(finding.buried, getattr(finding, "most_buried", None) or 0.0)
        return Rule(a, b, max_buried=min(math.floor(most * _SHARE_STEPS + 1.2) / _SHARE_STEPS, 1.0))
    return Rule(a, b, max_intrusion=float(f"{1.2 * finding.intrusion:.2g}"))


def _pattern(name: str) -> str:
    """`Rock*` for `Rock.012`, and `Fern*_LOD0` for `Fern07_LOD0`. A name with no number stays as it is."""
    stem = without_repeats(name)
    is_repeated = stem != name or f"{name}.001" in bpy.data.objects
    pattern = (re.sub(r"\d+", "*", stem, count=1) + "*" * is_repeated).replace("**", "*")
    return pattern if re.search(r"\w", pattern) else name
