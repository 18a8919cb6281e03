"""The settings of Kubernetes' own programs, as kubeadm and its like keep them."""

import re
from collections.abc import Iterator
from typing import Any

from kubematrix.client.reply import Object, dig
from kubematrix.manifests import Manifest
from kubematrix.manifests.sources import read_text
from kubematrix.model.affects import Subject, commands_in

_EXTRA_ARGUMENTS = {
    "apiServer.extraArgs": "kube-apiserver",
    "controllerManager.extraArgs": "kube-controller-manager",
    "scheduler.extraArgs": "kube-scheduler",
    "nodeRegistration.kubeletExtraArgs": "kubelet",
}

_COMPONENT = r"(?:\S*/)?(?:kube-(?:apiserver|controller-manager|scheduler|proxy)|kubelet)"
_WRAPPED = re.compile(rf"(?<!\S)({_COMPONENT}[ \t]+--[^\n;|&]*)")


def wrapped_commands(body: Object) -> Iterator[list[str]]:
    """The components that a shell or another program starts, as kOps and GKE have it."""
    for words in commands_in(body):
        if not re.fullmatch(_COMPONENT, words[0]):
            for line in _WRAPPED.findall(re.sub(r"\\\n|[\"']", "", " ".join(words))):
                yield line.split()


def is_left_over(config_map: str, minor: str) -> bool:
    """Before 1.24, kubeadm made one for each minor, and deleted none."""
    return bool(re.fullmatch(r"kubelet-config-1\.\d+", config_map)) and not config_map.endswith(f"-{minor}")


def is_rewritten(holder: Manifest) -> bool:
    """Each `kubeadm upgrade` writes its own ConfigMap anew, in its newest format."""
    return holder.is_stored and (holder.kind, holder.name) == ("ConfigMap", "kubeadm-config")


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
