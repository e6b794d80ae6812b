"""The manual's examples run as they are written. Those that mention `bpy` need a scene, and are left out."""

import re

import pytest

from support.shared import PROJECT

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each is padded with blank lines, so that a traceback points into the page."""
    text = page.read_text(encoding="utf-8")
    blocks = (block for block in BLOCK.finditer(text) if "bpy" not in block[1])
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in blocks]


PAGES = [page for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))] if examples(page)]


def test_examples_are_found():
    assert {"bounds.md", "convex.md", "sculpt.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        exec(compile(example, page, "exec"), names)
