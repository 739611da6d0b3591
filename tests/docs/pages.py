"""The manual's pages, and the code in them. `<!-- not run: REASON -->` on the line before a block leaves it out."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"(?P<excuse><!-- not run: \S.*-->\n+)?^```(?P<language>\w*)\n(?P<code>(?s:.*?))^```$", re.MULTILINE)
_PROMPTS = {"sh": "", "text": "$ ", "dockerfile": "RUN "}


def program_of(text):
    """The Python blocks that run, each on the lines that it has in the page."""
    program = ""
    for block in BLOCK.finditer(text):
        if block["language"] == "python" and not block["excuse"]:
            program += "\n" * (text.count("\n", 0, block.start("code")) - program.count("\n")) + block["code"]
    return program


def commands_of(text):
    """The command lines of the blocks that run: scripts, transcripts and Dockerfiles."""
    commands = []
    for block in BLOCK.finditer(text):
        if block["language"] in _PROMPTS and not block["excuse"]:
            prompt = _PROMPTS[block["language"]]
            lines = block["code"].replace("\\\n", "").splitlines()
            commands += [line.removeprefix(prompt) for line in lines if line.startswith(prompt)]
    return [line for line in commands if line.partition("#")[0].strip()]


def anchors_of(text):
    """The anchors that GitHub makes of the headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
