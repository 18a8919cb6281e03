"""This machine's platform, as each source names it."""

import platform
import sys

from kubematrix.model.errors import Unavailable


def go_os() -> str:
    return "windows" if sys.platform == "win32" else sys.platform


def go_arch() -> str:
    machine = platform.machine().lower()
    if machine in ("x86_64", "amd64"):
        return "amd64"
    if machine in ("aarch64", "arm64"):
        return "arm64"
    raise Unavailable(f"kubematrix has no programs for the {machine} processor. Use --k8s-backend existing.")


def conda_subdir(system: str) -> str:
    arm = "aarch64" if system == "linux" else "arm64"
    name = {"darwin": "osx", "windows": "win"}.get(system, system)
    return f"{name}-{'64' if go_arch() == 'amd64' else arm}"
