"""Writes a target's first inputs, and a dictionary, from what the repository holds."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = 36
LONGEST = 4096


def texts(*patterns: str) -> list[str]:
    files = sorted(file for pattern in patterns for file in ROOT.glob(pattern))
    return [file.read_text(errors="replace") for file in files]


def strings(*patterns: str) -> Iterator[str]:
    """The string literals of Rust files."""
    for text in texts(*patterns):
        for raw, plain in re.findall(r'r#"(.*?)"#|"((?:\\.|[^"\\])*)"', text, re.DOTALL):
            yield raw or plain.replace("\\n", "\n").replace('\\"', '"').replace("\\\n", "")


def programs() -> Iterator[str]:
    yield from texts("tests/conformance/**/*.asl", "agents/**/*.asl", "stdlib/*.asl")
    yield from (text for text in strings("tests/suite/**/*.rs") if "<-" in text)
    for world in ["bar", "blocks", "flat", "playground"]:
        yield from (f"//{world}\n{text}" for text in texts(f"agents/{world}/*.asl"))
    for call in re.findall(r"`(\.\w+\(.*?\))`", texts("docs/actions.md")[0]):
        values = re.sub(r"\b[A-Z]\w*(?=,)", "[1,a]", call)
        yield f'!g. +!g <- {values}; .print("done"). -!g.'


def checkpoints(work: Path) -> Iterator[bytes]:
    sources = sorted(ROOT.glob("tests/conformance/**/*.asl"))
    runs = [[str(source), "--max-cycles=6"] for source in sources]
    for example in sorted(ROOT.glob("agents/*/")):
        runs += [["--example", example.name, f"--max-cycles={rounds}"] for rounds in (2, 40)]
    for run in runs:
        command = ["tertulia", "run", *run, "--save", "saved"]
        if subprocess.run(command, cwd=work, capture_output=True, check=False).returncode == 0:
            yield (work / "saved").read_bytes()[HEADER:]


def seeds(target: str) -> Iterator[str]:
    if target in ("syntax", "run"):
        yield from programs()
    elif target == "project":
        yield from texts("tests/**/*.mas2j", "benches/**/*.mas2j")
        for text in strings("tests/suite/projects/jason.rs"):
            text = text.replace("{{", "{").replace("}}", "}").replace("a.asl", "bob.asl")
            yield from (text, f"mas m {{ {text} }}", f"MAS m {{ agents: bob {text} }}")
    elif target == "ontology":
        yield from texts("agents/*/ontology.asl")
        yield from (text for text in strings("tests/suite/**/*.rs") if "class(" in text)
    elif target == "process":
        replies = "".join(re.findall(r"^< (.*\n)", texts("tests/fixtures/process-1.txt")[0], re.M))
        yield replies
        others = [*strings("tests/suite/worlds/*.rs"), *texts("tests/fixtures/scene-1.jsonl")]
        for line in re.findall(r'\{".*\}', "\n".join(others + texts("docs/*.md"))):
            for reply in (line, f'{{"effects":[{line}]}}', f'{{"scene":[{line}]}}'):
                yield f'{{"protocol":1}}\n{reply}\n{{"answers":[]}}\n{reply}\n{{}}\n'
    elif target == "repl":
        for text in strings("tests/suite/debugger/*.rs", "src/cli/repl/commands.rs"):
            if text.startswith((":", "?", "+", "!", ".")):
                yield from (text, f":step 30\n{text}\n:back 3\n")


def words(target: str) -> set[str]:
    pages = {
        "project": ["grammar/jcm.pest", "grammar/mas2j.pest", "src/project/ja*.rs"],
        "ontology": ["src/environment/ontology/*.rs"],
        "process": ["docs/process.md", "docs/scene*.md"],
        "repl": ["src/cli/repl/commands.rs", "docs/actions.md"],
    }.get(target, ["grammar/agentspeak.pest", "docs/actions.md", "src/term/symbol.rs"])
    found = re.findall(r'["`]([!#-\[\]-_a-~]{1,30}?)["`(]', "\n".join(texts(*pages)))
    return {*found, "1e308", "1e18", "4294967296", "-1", "0.5", "(1e999-1e999)", "[]", "_", "[X|T]"}


def main(target: str, work: Path) -> None:
    (work / "corpus").mkdir(parents=True)
    inputs = [text.encode() for text in seeds(target) if len(text) <= LONGEST]
    for number, data in enumerate(checkpoints(work) if target == "checkpoint" else inputs):
        (work / "corpus" / str(number)).write_bytes(data)
    (work / "words").write_text("".join(f'"{word}"\n' for word in sorted(words(target))))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
