"""The measures and pushes of a still check, in this process or in several. It must not import `bpy`.

The other processes are handed their bodies, so they do not open the model. Those come as a pickle on the
standard input, which no option and no option file can point at a stranger's file.
"""

import pickle
import sys
from collections.abc import Sequence

from ...core.base import Job, Progress, finish
from ...core.results import Finding, FindingKey
from ...core.scan import Scanner, refined_pairs
from ...core.world import Body
from .processes import Processes

SHARE = "--share-of-pushes"  # The only argument of one of the other processes.


def with_pushes(
    scanner: Scanner, bodies: Sequence[Body], findings: list[Finding], wanted: list[Finding], jobs: int
) -> Job[list[Finding]]:
    """The findings of the scanner's last scan, with the `wanted` clashes measured in full."""
    clashes, by_name = [each for each in wanted if each.provisional], {body.name: body for body in bodies}
    refined: dict[FindingKey, Finding] = {}
    with Processes() as others:
        paths = [others.folder / f"{number}.pickle" for number in range(1, min(jobs, len(clashes)))]
        for number, path in enumerate(paths, 1):
            share = clashes[number::jobs]
            pairs = [(by_name[each.a], by_name[each.b]) for each in share]
            others.start("some of the clashes", [SHARE], path, pickle.dumps((pairs, share, path)))
        own = clashes[::jobs]
        for finished in scanner.refine(own):
            refined.update((finding.key, finding) for finding in finished)
            yield Progress("Finding pushes", len(refined) / len(own))
        yield from others.wait()
        for path in paths:
            refined.update((finding.key, finding) for finding in pickle.loads(path.read_bytes()))
    return [refined.get(finding.key, finding) for finding in findings]


def run_share(_arguments: Sequence[str]) -> int:
    pairs, clashes, path = pickle.load(sys.stdin.buffer)
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(pickle.dumps(finish(refined_pairs(pairs, clashes, push=True))))
    unfinished.replace(path)
    return 0
