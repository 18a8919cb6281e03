"""The settings of Kubernetes' own programs, as kubeadm and its like keep them."""

from collections.abc import Iterator
from typing import Any

from kubematrix.client.reply import Object, dig
from kubematrix.manifests import Manifest
from kubematrix.manifests.sources import read_text
from kubematrix.model.affects import Subject

_EXTRA_ARGUMENTS = {
    "apiServer.extraArgs": "kube-apiserver",
    "controllerManager.extraArgs": "kube-controller-manager",
    "scheduler.extraArgs": "kube-scheduler",
    "nodeRegistration.kubeletExtraArgs": "kubelet",
}


def files_in(config_map: Manifest) -> Iterator[Object]:
    data = config_map.body.get("data")
    for text in data.values() if isinstance(data, dict) else ():
        if isinstance(text, str) and ("config.k8s.io/" in text or "kubeadm.k8s.io/" in text):
            yield from (one.body for one in read_text(text, "").manifests if one.kind.endswith("Configuration"))


def subjects_of(file: Object) -> Iterator[Subject]:
    """The file, and the command lines that kubeadm makes from it."""
    yield file
    for path, program in _EXTRA_ARGUMENTS.items():
        if pairs := _pairs(dig(file, path)):
            yield [program, *(f"--{name}={value}" for name, value in pairs)]


def _pairs(arguments: Any) -> list[tuple[Any, Any]]:
    if isinstance(arguments, list):  # from v1beta4
        return [(one.get("name"), one.get("value")) for one in arguments if isinstance(one, dict)]
    return list(arguments.items()) if isinstance(arguments, dict) else []
