"""The whole command for a class of sixty, in each language and format: elapsed (processor) time."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def seconds(*options):
    with tempfile.TemporaryDirectory() as folder:
        roster = Path(folder, "turma.csv")
        lines = [f"{20260000 + place};Estudante Número {place}" for place in range(60)]
        roster.write_text("\n".join(["Matrícula;Nome", *lines]), encoding="utf-8")
        command = [sys.executable, "-m", "reta", "homework", "example:notas", "notas ~ faltas"]
        command += ["--students", roster, "-o", Path(folder, "class"), *options]
        start, before = time.perf_counter(), os.times()
        subprocess.run(command, check=True, capture_output=True)
        elapsed, after = time.perf_counter() - start, os.times()
        processor = sum(after[2:4]) - sum(before[2:4])
        return f"{elapsed:.1f} s ({processor:.1f} s)"


def main():
    print("| Format | English | Portuguese | All the questions, 30 rows |\n|---|---|---|---|")
    cases = ["--lang=en"], ["--lang=pt"], ["--lang=pt", "--questions=all", "--rows=30"]
    for ending in ("html", "pdf", "docx"):
        times = (seconds("--format", ending, *options) for options in cases)
        print(f"| {ending} | {' | '.join(times)} |", flush=True)
