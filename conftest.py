from pathlib import Path

from kubematrix import files, sudo

pytest_plugins = ["kubematrix.plugin"]
files.use_checkout(Path(__file__).resolve().parent)


def pytest_unconfigure(config):
    if not hasattr(config, "workerinput"):
        sudo.hand_back_checkout()
