"""Time and memory of importing CopCo, and of ten copies of it under new subject ids.

python -m benchmarks.importing COPCO_FOLDER
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import dyslexcore
from benchmarks.common import Usage, measured, scratch_workspace
from dyslexcore.corpora.public import find_files

SUBJECT_ID = re.compile(rb'^("?)(P\d\d)', re.MULTILINE)


def write_copies(source: Path, folder: Path, copies: int) -> None:
    def renamed(content: bytes, copy: int) -> bytes:
        return SUBJECT_ID.sub(rb"\1\2x%d" % copy, content)

    for report in find_files(source, "FIX_report_*.txt"):
        for copy in range(copies):
            path = folder / report.name.replace(".txt", f"x{copy}.txt")
            path.write_bytes(renamed(report.content, copy))
    words = next(find_files(source, "word2char_IA_mapping.csv"))
    (folder / words.name).write_bytes(words.content)
    subjects = next(find_files(source, "participant_stats.csv"))
    header, *rows = subjects.content.splitlines()
    rows = [renamed(row, copy) for copy in range(copies) for row in rows]
    (folder / subjects.name).write_bytes(b"\n".join([header, *rows]))


def import_copies(source: Path, copies: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        write_copies(source, Path(folder), copies)
        command = [sys.executable, "-m", "dyslexcore", "corpus", "copco", "--replace"]
        with measured() as usage:
            subprocess.run([*command, "--from", folder], check=True, stdout=subprocess.DEVNULL)
    subjects = dyslexcore.list_datasets()["subjects"].item()
    print(f"{subjects} subjects: {usage.seconds:.0f} s, {usage.peak_gb:.1f} GB", flush=True)
    return usage


def main() -> None:
    with scratch_workspace():
        once, tenfold = (import_copies(Path(sys.argv[1]), copies) for copies in (1, 10))
    print(f"Ratio of times: {tenfold.seconds / once.seconds:.1f}")


if __name__ == "__main__":
    main()
