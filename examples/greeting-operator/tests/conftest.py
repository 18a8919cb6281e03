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
    """The operator, as a process on this machine that watches the test's namespace. The API server calls it too."""
    webhook = namespace.host_service("webhook")
    arguments = [namespace.name, cluster.image, str(webhook.port), webhook.folder]
    environment = os.environ | {"KUBECONFIG": str(cluster.kubeconfig), "no_proxy": "127.0.0.1"}
    with subprocess.Popen([sys.executable, PROJECT / "greeting_operator.py", *arguments], env=environment) as process:
        try:
            webhook.wait_listening()
            cluster.patch("Namespace", namespace.name, {"metadata": {"labels": {"greetings": namespace.name}}})
            namespace.create("webhook.yaml", client_config=webhook.client_config("/validate"))
            yield
        finally:
            process.terminate()
