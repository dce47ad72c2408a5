"""Run every benchmark, or those named: `python benchmarks/everything.py [NAME...]`, in the course's .venv."""

import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = ["startup", "notebooks", "replies", "show_and_lint", "grading", "tests"]


def time_the_tests():
    began = time.perf_counter()
    subprocess.run([sys.executable, HERE.parent / "run.py", "test"], check=True, stdout=subprocess.DEVNULL)
    print(f"`python run.py test` took {time.perf_counter() - began:.0f} s.")


def main():
    for name in sys.argv[1:] or NAMES:
        if name not in NAMES:
            sys.exit(f"There is no benchmark {name}. Choose from: {', '.join(NAMES)}.")
        print(f"\n## {name}\n", flush=True)
        if name == "tests":
            time_the_tests()
        else:
            subprocess.run([sys.executable, HERE / f"{name}.py"], check=True)


if __name__ == "__main__":
    main()
