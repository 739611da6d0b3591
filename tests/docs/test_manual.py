"""Runs the manual's Python blocks, and checks its links and its list of settings.

A page's blocks run in order in one process. `<!-- not run: REASON -->` on the line before a block leaves it out.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from oarlock.core import flags

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"(?P<excuse><!-- not run: \S.*-->\n+)?^```python\n(?P<code>(?s:.*?))^```$", re.MULTILINE)


def program_of(text):
    """The blocks that run, each on the lines that it has in the page."""
    program = ""
    for block in BLOCK.finditer(text):
        if not block["excuse"]:
            program += "\n" * (text.count("\n", 0, block.start("code")) - program.count("\n")) + block["code"]
    return program


def test_a_program_keeps_the_pages_lines():
    page = "a\n```python\nb\n```\n<!-- not run: needs a GPU -->\n```python\nc\n```\n```sh\nd\n```\n```python\ne\n```\n"
    assert {at: line for at, line in enumerate(program_of(page).splitlines(), 1) if line} == {3: "b", 13: "e"}


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if program_of(text)])
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)  # for the rows in CONTRIBUTING.md
    script = tmp_path / "page.py"  # a file, since `to_static` reads source
    script.write_text(program_of(PAGES[page]), encoding="utf-8")
    finished = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr


def test_the_code_that_is_not_run_is_python():
    for page, text in PAGES.items():
        for block in BLOCK.finditer(text):
            compile(block["code"], page, "exec")


def test_links_lead_to_files():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\(([\w./-]+)(?:#.*?)?\)", text)]
    assert links
    assert [(page, link) for page, link in links if not ((ROOT / page).parent / link).exists()] == []


def test_every_setting_is_listed():
    sources = [path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py")]
    variables = {name for source in sources for name in re.findall(r'"(OARLOCK_[A-Z_]+)"', source)}
    settings = variables | {f"FLAGS_{name}" for name in flags._EFFECTIVE}
    assert settings - set(re.findall(r"\w+", PAGES["docs/settings.md"])) == set()
