"""Lets a script run on a new machine."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def use_project_python():
    """Sets the project up, and runs the calling script again with its Python."""
    venv = Path(os.environ.get("KUBEMATRIX_VENV") or ROOT / ".venv")
    if Path(sys.prefix).resolve() != venv.resolve():
        subprocess.run([ROOT / "scripts/setup", "dev"], check=True)
        os.execv(venv / "bin/python", [venv / "bin/python", *sys.argv])
    sys.path.insert(0, str(ROOT))
