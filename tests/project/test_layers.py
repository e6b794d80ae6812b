"""Which folder may import which, as docs/architecture.md has it. Imports inside functions count too."""

import ast
from collections import Counter

from support.shared import PROJECT

# Each folder may import those named beside it, and whatever they may.
CORE = {
    "base": [],
    "transforms": ["base"],
    "convex": ["transforms"],
    "mesh": ["transforms"],
    "bounds": ["convex", "mesh"],
    "world": ["bounds"],
    "query": ["world"],
    "solve": ["query"],
    "results": ["base"],
    "scan": ["solve", "results"],
    "formats": ["query", "results"],
    "deform": ["query"],
    "decompose": ["query"],
}
ADD_ON = {
    "ui": [],
    "scene": ["ui"],
    "edit": ["scene"],
    "findings": ["scene"],
    "features": ["edit", "findings"],
    "commands": ["edit", "findings"],
    "cli": ["commands"],
}


def imports(half):
    """Each import within the project, as the parts of the importing module and of what it names."""
    for file in (PROJECT / half).rglob("*.py"):
        module = file.relative_to(PROJECT).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                source = (*module[: -node.level], *(node.module or "").split("."))
                yield from ((module, tuple(filter(None, (*source, alias.name)))) for alias in node.names)


def below(table, folder):
    return {folder}.union(*(below(table, each) for each in table[folder]))


def is_allowed(module, named):
    table = CORE if module[0] == "core" else ADD_ON
    if module[1] == "__init__" or len(named) == 1:
        return module[0] != "core" or named[0] == "core"
    if named[0] == "core" and module[:2] != named[:2]:
        # From outside, a folder of core is reached through its __init__ alone.
        is_deep = len(named) > 3 or PROJECT.joinpath(*named).is_dir() and len(named) > 2
        return not is_deep and (module[0] != "core" or named[1] in below(CORE, module[1]))
    if module[1] == named[1] == "features":
        return module[2] in (named[2], "__init__")
    return module[0] == named[0] and named[1] in below(table, module[1])


def test_each_folder_imports_only_what_its_row_allows():
    found = [*imports("core"), *imports("blender_addon")]
    assert len(found) > 1000
    assert [" imports ".join(map(".".join, each)) for each in found if not is_allowed(*each)] == []


def test_the_tables_refuse_what_they_should():
    for module, named in [
        ("core.query.depth", "core.solve.Slide"),
        ("core.results.review", "core.world.Body"),
        ("core.scan.scanner", "core.query.depth.climb"),
        ("blender_addon.scene.bodies", "core.mesh.parts.loose_parts"),
        ("blender_addon.features.live.ruler", "blender_addon.features.moves.slide"),
        ("blender_addon.commands.check", "blender_addon.features.review"),
        ("blender_addon.findings.store", "blender_addon.edit.locks"),
    ]:
        assert not is_allowed(tuple(module.split(".")), tuple(named.split("."))), (module, named)


def test_no_class_name_is_used_twice():
    files = [*(PROJECT / "core").rglob("*.py"), *(PROJECT / "blender_addon").rglob("*.py")]
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
