import os
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]


@pytest.fixture
def crd(cluster):
    """Installed once for each cluster, however many tests and workers share it."""
    cluster.once("crd", lambda cluster: cluster.apply_files(PROJECT / "deploy"))


@pytest.fixture
def operator(crd, cluster, namespace):
    """The operator, as a process on this machine that watches the test's namespace."""
    command = [sys.executable, PROJECT / "greeting_operator.py", namespace.name, cluster.image]
    environment = os.environ | {"KUBECONFIG": str(cluster.kubeconfig), "no_proxy": "127.0.0.1"}
    with subprocess.Popen(command, env=environment) as process:
        yield
        process.terminate()
