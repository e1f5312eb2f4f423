"""Writes a target's first inputs, and a dictionary, from what the repository holds."""

import random
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION = 20
HEADER = 36
LONGEST = 4096
# Arguments for the parameters whose names begin so.
VALUES = {
    "Ms|N$|Nu|Ind|Start|End|From|To|Step|Times|Bound|Seed|Level|Len|Amount|Status|Id": (
        "0 1 2 -1 0.5 1e9 1e18 1e19 1e308 -1e308 1e999 -1e999 (1e999-1e999) 4294967296 X"
    ),
    "List|Items|Alloc|Views|Weights|Targets|Slots|Options|Goals|Agents|State|Facts": (
        "[] [a] [1,2,3] [a,a] [X,X] [a|X] [[],[1]] [1e999,-1e999,0] [1e308,1e308] "
        '[slot(a,[b,c]),slot(a,[])] [p(1),"é"] [{+!g},{}] all'
    ),
    "Str|Part|Whole|Regex|Format|Templ|File|Folder|Prefix|Suffix|New": (
        '"" "a" "é𝄞" "a.asl" "(a*)*" "$9" "%" "%9999999999d" "%.99999f" "%2$s" "%c" "%-0x" "#{X" '
        '"#{1/0}" "p(X" "+!g." "İß"'
    ),
    "Goal|Lit|Belief|Query|Formula|Term|Pattern|Head|Annot": (
        "g(_) g(1) t1 p(X) q(X) ~p(1)[a|X] X[a] X::Y n::p(X)[X] (p(X)&X>1) not(X) true .fail X+1"
    ),
    "Trigger|Plan|Body|Label|Source": (
        "{+!g(_)} {-!X} {+X} {^!g(1)} {} {X} {!t1;X} {@l+!g<-X} {@X+X:X<-X} {X:-X} l l[X] self"
    ),
    "Set|Map|Queue": "C",
    "Name|Agent|Perf|Service|Type|Key|Item|Value|Welfare|Kind": (
        "a self b '' tell achieve askOne askAll askHow tellHow untell signal nash priority 1 f(X) C"
    ),
}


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
    yield from calls(1)


def calls(times: int) -> Iterator[str]:
    """Programs that call one internal action many times, with mostly fitting arguments."""
    chance = random.Random(0)

    def value(name: re.Match[str]) -> str:
        fitting = [values for names, values in VALUES.items() if re.match(names, name[0])]
        kind = (
            fitting[0] if fitting and chance.random() < 0.8 else chance.choice([*VALUES.values()])
        )
        return "_" if chance.random() < 0.2 else chance.choice(kind.split())

    for call in re.findall(r"`(\w*\.[\w.]+\(.*?\))`", texts("docs/actions.md")[0]) * times:
        call = re.sub(r"[\[\]]|, \.\.\.|\+N unit", "", call)
        text = "p(1). q(X) :- p(X). -!_. !g(1). @l +!g(_) <- .wait(9).\n"
        for number in range(25):
            kind = re.match(r"\.(set|map|queue)\.", call)
            before = f".{kind[1]}.create(C);" if kind else ""
            step = re.sub(r"\b[A-Z]\w*", value, call)
            text += f"!t{number}. +!t{number} <- {before}{step}.\n"
        yield text


def version_and_state(checkpoint: Path) -> bytes:
    data = checkpoint.read_bytes()
    return data[VERSION : VERSION + 1] + data[HEADER:]


def checkpoints(work: Path) -> Iterator[bytes]:
    sources = sorted(ROOT.glob("tests/conformance/**/*.asl"))
    runs = [[str(source), "--max-cycles=6"] for source in sources]
    for example in sorted(ROOT.glob("agents/*/")):
        runs += [["--example", example.name, f"--max-cycles={rounds}"] for rounds in (2, 40)]
    for run in runs:
        command = ["tertulia", "run", *run, "--save", "saved"]
        if subprocess.run(command, cwd=work, capture_output=True, check=False).returncode == 0:
            yield version_and_state(work / "saved")
    yield from map(version_and_state, sorted(ROOT.glob("tests/fixtures/checkpoints-*/*.bin")))


def seeds(target: str) -> Iterator[str]:
    if target in ("syntax", "format", "editor", "run"):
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
        replies = "".join(
            re.findall(r"^< (.*\n)", texts("tests/fixtures/process-1.txt")[0], re.MULTILINE)
        )
        yield replies
        others = [*strings("tests/suite/worlds/*.rs"), *texts("tests/fixtures/scene-1.jsonl")]
        for line in re.findall(r'\{".*\}', "\n".join(others + texts("docs/*.md"))):
            for reply in (line, f'{{"effects":[{line}]}}', f'{{"scene":[{line}]}}'):
                yield f'{{"protocol":1}}\n{reply}\n{{"answers":[]}}\n{reply}\n{{}}\n'
    elif target == "wire":
        examples = "".join(texts("tests/fixtures/wire-1.txt", "docs/wire-format.md"))
        yield from re.findall(r'\{".*\}', examples)
    elif target == "regex":
        yield from re.findall(r'", "(.*?)"\)', texts("tests/conformance/library/text_java.asl")[0])
    elif target == "schedule":
        for text in strings("tests/suite/explore/*.rs"):
            if text.startswith("v1-"):
                yield text.removeprefix("v1-")
    elif target == "repl":
        for text in strings("tests/suite/debugger/*.rs", "src/cli/repl/commands.rs"):
            if text.startswith((":", "?", "+", "!", ".")):
                yield from (text, f":step 30\n{text}\n:back 3\n")


def words(target: str) -> set[str]:
    pages = {
        "project": ["grammar/jcm.pest", "grammar/mas2j.pest", "src/project/ja*.rs"],
        "ontology": ["src/environment/ontology/*.rs"],
        "process": ["docs/process.md", "docs/scene*.md"],
        "wire": ["docs/wire-format.md"],
        "regex": ["src/actions/regex_dialect.rs"],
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
