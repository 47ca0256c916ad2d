"""The entry point of cb_report and cb_sweep. start.sh runs it as: start.py PROGRAM FOLDER ARGUMENT...

PROGRAM may also be "describe", which prints both programs' options for the man pages. FOLDER is where the program
itself is installed.
"""

import importlib.util
import sys
from pathlib import Path

LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "matplotlib": "Matplotlib"}


def run(program: str, folder: str, arguments: list[str]) -> int:
    if program == "cb_sweep":
        from cbtools.sweep.cli import main as sweep
        return sweep(arguments, Path(folder))
    if program == "describe":
        from cbtools.describe import main as describe
        return describe()
    from cbtools.report_cli import main as report
    return report(arguments)


def main() -> int:
    program, folder, *arguments = sys.argv[1:]
    sys.argv = [program, *arguments]
    # PYTHONPATH is not used for this, because every launch would inherit it.
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    try:
        return run(program, folder, arguments)
    except ModuleNotFoundError as error:
        missing = [name for name in LIBRARIES if not importlib.util.find_spec(name)]
        if (error.name or "").partition(".")[0] not in missing:
            raise
        print(f"{program}: needs {', '.join(LIBRARIES[name] for name in missing)}, which {sys.executable} lacks. "
              f"Run 'apt install {' '.join('python3-' + name for name in missing)}' or "
              f"'pip install {' '.join(missing)}', or name another Python in CB_PYTHON", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
