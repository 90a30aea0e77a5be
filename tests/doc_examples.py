"""Extract the fenced code blocks of README.md and docs/*.md."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
_FENCED_BLOCK = re.compile(r"^ *```(?P<language>\w*).*\n(?P<code>(?:.*\n)*?) *```$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    location: str
    language: str
    code: str


@dataclass(frozen=True)
class Command:
    line: str
    output: list[str]


def extract_blocks(text, page_name):
    blocks = []
    for match in _FENCED_BLOCK.finditer(text):
        line_number, code = text.count("\n", 0, match.start()) + 1, textwrap.dedent(match["code"])
        language = match["language"] or ("console" if code.startswith(("embedlab ", "$ ")) else "")
        blocks.append(Block(f"{page_name}:{line_number}", language, code))
    return blocks


def list_blocks():
    """Return the blocks of every page of the docs."""
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return [block for page in pages for block in extract_blocks(page.read_text("utf-8"), page.name)]


def split_commands(code):
    """In a block with "$ " prompts, the other lines are output. In any other block, each line is a command."""
    has_prompts, commands = code.startswith("$ "), []
    for line in filter(str.strip, code.replace("\\\n", " ").splitlines()):
        if has_prompts and not line.startswith("$ "):
            commands[-1].output.append(line)
        elif not line.startswith("#"):
            commands.append(Command(line.removeprefix("$ "), []))
    return commands
