"""What kubeadm's own API server holds once the phases of `kubeadm init` have run."""

import re

import pytest
import yaml

from kubematrix.testing import dig

from ..tables import NEVER_SEEN
from .kubeadm_cluster import OWN_CONTROL_PLANE, after_init

ANNOTATION = "kubeadm.alpha.kubernetes.io/cri-socket"


@pytest.mark.behaviour(
    "components/kubeadm-kubelet-config-name",
    default="1.24",
    stable="1.25",
    docs="https://kep.k8s.io/2915",
    breaking=True,
    remedy="Read and edit kube-system/kubelet-config, with no version in its name.",
    **OWN_CONTROL_PLANE,
)
def test_kubelet_config_name(cluster, observed, tmp_path):
    """kubeadm MUST store the kubelets' configuration in the ConfigMap kubelet-config, with no version in its name."""
    stored = after_init(cluster, tmp_path)["config_maps"]
    observed.note("the ConfigMaps in kube-system", sorted(stored))
    (name,) = (name for name, data in stored.items() if "kind: KubeletConfiguration" in data.get("kubelet", ""))
    if re.fullmatch(r"kubelet-config-1\.\d+", name):
        return observed.absent(f"it is {name}")
    assert name == "kubelet-config"
    return observed.present()


@pytest.mark.behaviour(
    "components/kubeadm-names-proxy-mode",
    default="1.37",
    docs="https://kep.k8s.io/5343",
    unverified=NEVER_SEEN,
    **OWN_CONTROL_PLANE,
)
def test_names_proxy_mode(cluster, observed, tmp_path):
    """Given no mode for kube-proxy, kubeadm MUST write iptables into its ConfigMap."""
    stored = after_init(cluster, tmp_path)["config_maps"]["kube-proxy"]["config.conf"]
    observed.note("kube-proxy's configuration", stored)
    mode = yaml.safe_load(stored)["mode"]
    if mode == "":
        return observed.absent("the mode is empty, and so follows kube-proxy's default")
    assert mode == "iptables"
    return observed.present()


@pytest.mark.behaviour(
    "components/kubeadm-instance-config",
    default="1.34",
    stable="1.36",
    docs="https://kep.k8s.io/4656",
    breaking=True,
    remedy="Read the runtime's socket from instance-config.yaml in the kubelet's folder.",
    **OWN_CONTROL_PLANE,
)
def test_instance_config(cluster, observed, tmp_path):
    """kubeadm MUST keep the runtime's socket in the kubelet's files, and in neither its flags nor a Node annotation."""
    left = after_init(cluster, tmp_path)
    files, socket = left["kubelet_files"], left["socket"]
    annotation = dig(left["node"], "metadata.annotations", {}).get(ANNOTATION)
    observed.note("the kubelet's files", files)
    observed.note("the Node's annotation", annotation)
    if "instance-config.yaml" not in files:
        assert annotation == socket and f"--container-runtime-endpoint={socket}" in files["kubeadm-flags.env"]
        return observed.absent("it is in the annotation and in a flag")
    for name in ("instance-config.yaml", "config.yaml"):
        assert yaml.safe_load(files[name])["containerRuntimeEndpoint"] == socket
    assert annotation is None and "--container-runtime-endpoint" not in files["kubeadm-flags.env"]
    return observed.present()
