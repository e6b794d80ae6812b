"""The manual's links lead somewhere, and its examples run. Those that mention `bpy` are left out."""

import re

import pytest

from elbowroom import core
from support.shared import PROJECT

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    """Each is padded with blank lines, so that a traceback points into the page."""
    text = page.read_text(encoding="utf-8")
    blocks = (block for block in BLOCK.finditer(text) if "bpy" not in block[1])
    return ["\n" * text.count("\n", 0, block.start(1)) + block[1] for block in blocks]


MANUAL = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if examples(page)]


def test_the_library_page_has_every_public_name_and_an_example_of_each_function():
    page = PROJECT / "docs" / "core.md"
    text, code = page.read_text(encoding="utf-8"), "".join(examples(page))
    assert [name for name in core.__all__ if not re.search(rf"`{name}\b", text)] == []
    assert [name for name in core.__all__ if name.islower() and f"core.{name}" not in code] == []


def test_every_picture_is_shown():
    text = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    assert [file.name for file in PROJECT.glob("docs/images/*") if f"images/{file.name})" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        exec(compile(example, page, "exec"), names)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
