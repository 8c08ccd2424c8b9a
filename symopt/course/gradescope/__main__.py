import sys
from pathlib import Path

from symopt.course.gradescope.running import run

if __name__ == "__main__":
    run(Path(sys.argv[1]))
