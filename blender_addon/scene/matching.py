"""Which bodies of an earlier answer are still in the scene as they were, whatever they are called now."""

from collections import defaultdict
from collections.abc import Container, Hashable, Mapping

from ... import core
from .fingerprints import fingerprint, is_same_body
from .instances import Instance
from .reading import SceneBodies


def match_bodies(
    before: SceneBodies, stored: Mapping[str, str], now: SceneBodies, moving: Container[int] = ()
) -> dict[str, int]:
    """For each unchanged body, by its name in `before`, its place in `now`. It must have the same owner.

    Args:
        stored: Fingerprints that count in place of the bodies of these names.
        moving: Owners whose bodies differ from frame to frame. Those are matched by their objects alone.
    """
    places = {body.name: place for place, body in enumerate(now.bodies)}

    def is_same(body: core.Body, instance: Instance, place: int) -> bool:
        if instance.owner != now.instances[place].owner or instance.owner in moving:
            return False
        if body.name in stored:
            return stored[body.name] == fingerprint(now.bodies[place])
        return is_same_body(body, now.bodies[place])

    def identity(body: core.Body, instance: Instance, known: str = "") -> Hashable:
        if instance.owner in moving:
            return instance.owner, instance.source, instance.suffix, body.name.removeprefix(instance.name)
        return instance.owner, known or fingerprint(body)

    matches, left = {}, []
    for body, instance in zip(before.bodies, before.instances, strict=True):
        if body.name in places and is_same(body, instance, places[body.name]):
            matches[body.name] = places.pop(body.name)
        else:
            left.append((body, instance))
    others: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place in reversed(places.values()):
        others[identity(now.bodies[place], now.instances[place])].append(place)
    for body, instance in left:
        if alike := others.get(identity(body, instance, stored.get(body.name, ""))):
            matches[body.name] = alike.pop()
    return matches
