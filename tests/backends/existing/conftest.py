import json
import shlex
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from kubematrix.backends.existing.connection import ContextApi
from kubematrix.backends.existing.kubeconfig import read_context
from tests.support.product import kubematrix

RESTRICTED_BY_DEFAULT = {
    "apiVersion": "apiserver.config.k8s.io/v1",
    "kind": "AdmissionConfiguration",
    "plugins": [
        {
            "name": "PodSecurity",
            "configuration": {
                "apiVersion": "pod-security.admission.config.k8s.io/v1",
                "kind": "PodSecurityConfiguration",
                "defaults": {"enforce": "restricted"},
            },
        }
    ],
}


@dataclass
class Up:
    kubeconfig: Path
    advice: str

    def __post_init__(self):
        self.name = self.kubeconfig.parent.name
        self.context = read_context([self.kubeconfig])
        self.api = ContextApi(self.context)

    def create(self, path, body):
        return self.api.request("POST", path, body).require()


@contextmanager
def up(version, *arguments, cwd):
    started = kubematrix("up", version, "--k8s-backend", "native", *arguments, cwd=cwd)
    assert started.status == 0, started
    kubeconfig = Path(shlex.split(started.stdout)[1].removeprefix("KUBECONFIG="))
    try:
        yield Up(kubeconfig, started.stderr)
    finally:
        ended = kubematrix("down", kubeconfig.parent.name, cwd=cwd)
    assert ended.status == 0, ended
    assert not kubeconfig.parent.exists()


@pytest.fixture(scope="package")
def theirs(tmp_path_factory):
    """Somebody's cluster, which enforces the `restricted` level everywhere."""
    folder = tmp_path_factory.mktemp("theirs")
    (folder / "admission.json").write_text(json.dumps(RESTRICTED_BY_DEFAULT))
    flag = f"apiserver:admission-control-config-file={folder / 'admission.json'}"
    with up("1.34", "--k8s-component-flag", flag, cwd=folder) as cluster:
        yield cluster
