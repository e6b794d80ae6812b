"""A report's page in headless Chromium."""

import hashlib
import html
import json
import os
import re
import shutil
import subprocess
import tempfile
from base64 import b64encode

import pytest

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]

# What a reader does, and sees.
DRIVER = """
addEventListener("load", () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const heading = name => all("th").find(each => each.textContent === name);
  const click = name => heading(name).querySelector("button").click();
  const type = (id, value) => {
    Object.assign(document.getElementById(id), {value}).dispatchEvent(new Event("input"));
  };
  const column = name => all("tbody tr").filter(row => row.offsetHeight)
    .map(row => row.cells[heading(name).cellIndex].textContent);
  const seen = {};
  try { STEPS } catch (error) { seen.error = String(error) }
  document.body.replaceChildren(Object.assign(document.createElement("samp"),
    {textContent: JSON.stringify(seen)}));
});
"""


def chromium(page, *arguments):
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium: see docs/development.md")
    as_root = ["--no-sandbox"] if os.name == "posix" and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, *FLAGS, *as_root, f"--user-data-dir={profile}", *arguments, page.as_uri()]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout


def drive(page, steps):
    """Run `steps` on a copy of the page, and give what they put in `seen`."""
    script = DRIVER.replace("STEPS", steps)
    # The page's policy stays in force, with this one script allowed too.
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    source = page.read_text(encoding="utf-8").replace("script-src ", f"script-src 'sha256-{digest}' ", 1)
    copy = page.with_name("driven.html")
    copy.write_text(source.replace("</body>", f"<script>{script}</script></body>"), encoding="utf-8")
    seen = json.loads(html.unescape(re.search("<samp>(.*)</samp>", chromium(copy, "--dump-dom"), re.S)[1]))
    assert "error" not in seen, seen
    return seen
