"""Marking a class from the command line: 400 students, and how the cost grows with distinct answers."""

import csv
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHEET = """
[[exercise]]
id = "a"
function = 'c(w) = (w-2)^2 + (w-3)^2'
parts = [
  "derivative", "stationary", "argmin", "min", { ask = "gradient-descent", start = 0, step = 0.1, iterations = 2 },
]

[[exercise]]
id = "b"
function = 'c(w) = w^2 e^{-w}'
parts = [
  "derivative", "stationary", { ask = "taylor", about = 0, degree = 3 },
  { ask = "derivative", id = "at", at = 1 }, "min",
]
"""
# A right answer and a wrong one. N makes each student's text different from all others.
ANSWERS = {
    "a.derivative": ("4(w+N) - 10 - 4*N", "4w - N"),
    "a.stationary": ("w = (5*N)/(2*N)", "N/4"),
    "a.argmin": ("N + 5/2 - N", "N/4"),
    "a.min": ("N/(2*N)", "N"),
    "a.gradient-descent": ("(8*N)/(5*N)", "1/N"),
    "b.derivative": (r"\frac{N w(2-w)}{N e^{w}}", "N w e^(-w)"),
    "b.stationary": ("0, 2*N/N", "0, N"),
    "b.taylor": ("w^2 - (N/N) w^3", "w^2 - w^3/N"),
    "b.at": ("N/(N e)", "N/e"),
    "b.min": ("N - N", "1/N"),
}


def peak_megabytes(process):
    """The largest high-water mark among the command's processes, watched until it ends (Linux only)."""
    peak = 0
    while process.poll() is None:
        family = [process.pid]
        for pid in family:  # grows as it goes
            try:
                family += [
                    int(c)
                    for task in Path(f"/proc/{pid}/task").iterdir()
                    for c in (task / "children").read_text().split()
                ]
                peak = max(peak, int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]))
            except (OSError, IndexError):
                continue
        time.sleep(0.05)
    return peak / 1024


def measure(students):
    dice = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sheet.toml").write_text(SHEET)
        with Path(folder, "answers.csv").open("w", newline="") as file:
            rows = (
                [n, *(pair[dice.random() < 0.3].replace("N", str(n + 11)) for pair in ANSWERS.values())]
                for n in range(students)
            )
            csv.writer(file).writerows([["student", *ANSWERS], *rows])
        start = time.perf_counter()
        command = [sys.executable, "-m", "symopt", "grade", "sheet.toml", "answers.csv", "--out", "marks"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        memory, seconds = peak_megabytes(process), time.perf_counter() - start
        assert process.returncode == 0
    print(f"{students * len(ANSWERS):6,} distinct answers: {seconds:5.1f} s, at most {memory:.0f} MB in one process")
    return seconds


if __name__ == "__main__":
    small, large = measure(400), measure(4000)
    print(f"Ten times the answers cost {large / small:.1f} times as much")
