"""Start-up, as a ratio to importing SymPy."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import best_times

SYMOPT = str(Path(sys.executable).with_name("symopt"))
EXAMPLE = "(w-2)^2 + (w-3)^2"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sheet = Path(folder, "sheet.toml")
        sheet.write_text(f"[[exercise]]\nfunction = '{EXAMPLE}'\nparts = ['derivative', 'stationary', 'argmin']\n")
        commands = {
            "import sympy": [sys.executable, "-c", "import sympy"],
            "symopt --help": [SYMOPT, "--help"],
            "symopt solve FORMULA": [SYMOPT, "solve", EXAMPLE],
            "symopt solve SHEET": [SYMOPT, "solve", sheet],
        }
        times = best_times(
            [partial(subprocess.run, each, capture_output=True, check=True) for each in commands.values()], 7
        )
    for name, seconds in zip(commands, times, strict=True):
        print(f"{name:22} {seconds:.2f} s, ratio {seconds / times[0]:.2f}")
