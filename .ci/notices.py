"""Writes the licences of the code that others have written and that a binary or a wheel holds.

Usage: python .ci/notices.py TARGET FILE, where TARGET is a triple such as aarch64-apple-darwin.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)([-._].*)?", re.IGNORECASE)
RULE = "=" * 100
PREFACE = """\
Tertulia includes the software below, unchanged, under the licences that follow each name.
The source of each crate is at the address beside it.
"""


def output(*command: str) -> str:
    return subprocess.run(
        command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


def notices_in(folder: Path) -> list[Path]:
    """At any depth, since a crate may bundle C or C++ with a licence of its own."""
    found = (it for it in folder.rglob("*") if it.is_file() and NOTICE.fullmatch(it.name))
    return sorted(it for it in found if it.suffix not in (".rs", ".py"))


def components(target: str) -> Iterator[tuple[str, list[Path]]]:
    """A heading for each component, and its files of notices."""
    tree = ["cargo", "tree", "--locked", "--workspace", "--target", target, "--prefix", "none"]
    lines = output(*tree, "--edges", "normal,no-proc-macro").splitlines()
    linked = {tuple(line.split()[:2]) for line in lines}
    metadata = ["cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target]
    for crate in json.loads(output(*metadata))["packages"]:
        name, version, licence = crate["name"], crate["version"], crate["license"]
        if crate["source"] is None or (name, f"v{version}") not in linked:
            continue
        heading = f"{name} {version} ({licence}), https://crates.io/crates/{name}/{version}"
        folder = Path(crate["manifest_path"]).parent
        files = notices_in(folder)
        if not any(it.parent == folder for it in files):
            if licence == "BSL-1.0":
                # It asks for no notice with machine code.
                continue
            # The crate names its licence and lacks the text, so the standard one stands in.
            texts = (rust_licences() / f"{it}.txt" for it in sorted((licence or "").split(" OR ")))
            standard = next((it for it in texts if it.is_file()), None)
            if standard is None:
                sys.exit(f"error: found no text of a licence for {heading}")
            files.append(standard)
            heading += f", copyright {', '.join(crate['authors']) or 'its authors'}"
        yield heading, files
    yield "uPlot (MIT), https://github.com/leeoniya/uPlot", notices_in(ROOT / "src/viewer/page")
    yield "The Rust standard library, https://rust-lang.org", [rust_licences() / "Apache-2.0.txt"]


def rust_licences() -> Path:
    return Path(output("rustc", "--print", "sysroot").strip(), "share/doc/rust/licenses")


def main(target: str, file: str) -> None:
    users: dict[str, list[str]] = {}
    for heading, files in components(target):
        for text in {path.read_text(encoding="utf-8").strip(): None for path in files}:
            users.setdefault(text, []).append(heading)
    parts = ["\n".join([RULE, *headings, "", text, ""]) for text, headings in users.items()]
    Path(file).write_text("\n".join([PREFACE, *parts]), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
