"""Checks the manual's links, the files that it names, and its list of settings."""

import posixpath
import re

from docs.pages import BLOCK, PAGES, ROOT, anchors_of

from oarlock.core import flags


def links():
    """The page, the file and the anchor of each relative link."""
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
            yield page, posixpath.normpath(posixpath.join(posixpath.dirname(page), path)) if path else page, anchor


def test_anchors_are_githubs():
    page = '# Decomposition ("prim")\n```sh\n# a comment\n```\n## `paddle.Model`\n## Winograd\'s plug-ins\n'
    assert anchors_of(page) == {"decomposition-prim", "paddlemodel", "winograds-plug-ins"}


def test_links_lead_to_files_and_headings():
    assert any(anchor for _, _, anchor in links())
    assert [(page, file) for page, file, _ in links() if not (ROOT / file).exists()] == []
    assert [
        (page, file, anchor) for page, file, anchor in links() if anchor and anchor not in anchors_of(PAGES[file])
    ] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {file for page, file, _ in links() if page == "README.md"} == {"README.md"}


def test_the_source_files_that_are_named_exist():
    """A path may leave out its first folders. A script of the user's or a toolkit's has none, or `tools`."""
    tops = ["benchmarks", "examples", "scripts", "src", "tests"]
    paths = [f"/{path.relative_to(ROOT).as_posix()}" for top in tops for path in (ROOT / top).rglob("*")]
    endings = {path[slash.end() :] for path in paths for slash in re.finditer("/", path)}
    from_top = rf"(?:{'|'.join(tops)})(?:/[\w-]+)+(?:\.\w+)?"
    pattern = rf"(?<![\w/.~*-])({from_top}|(?!tools/|project/)(?:\w+/)+\w+\.(?:py|h))(?![\w*])"
    named = {(page, path) for page, text in PAGES.items() for path in re.findall(pattern, text)}
    named |= {(page, name) for page, text in PAGES.items() for name in re.findall(r"\(`(\w+\.py)`\)", text)}
    assert len(named) > 40
    assert {(page, path) for page, path in named if path not in endings} == set()


def test_every_setting_is_listed():
    sources = [path.read_text(encoding="utf-8") for path in ROOT.glob("src/**/*.py")]
    variables = {name for source in sources for name in re.findall(r'"(OARLOCK_[A-Z_]+)"', source)}
    settings = variables | {f"FLAGS_{name}" for name in flags._EFFECTIVE}
    assert settings - set(re.findall(r"\w+", PAGES["docs/settings.md"])) == set()
