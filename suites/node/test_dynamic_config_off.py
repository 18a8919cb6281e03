import json

import pytest

from kubematrix.parts.own_node import FOLDER, Exited
from kubematrix.testing import Flags, dig

from .own import OWN_NODE, refusal

FILE = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}


@pytest.mark.behaviour(
    "node/dynamic-config-off",
    default="1.22",
    covers="DynamicKubeletConfig",
    **OWN_NODE,
    breaking=True,
    affects=Flags("kubelet", ("dynamic-config-dir",), ".+"),
    remedy="Put the kubelet's file on each node, and drop --dynamic-config-dir and the Node's spec.configSource.",
    docs="https://kep.k8s.io/281",
    seconds=8,
)
def test_dynamic_config_off(cluster, node, namespace, observed):
    """The kubelet MUST refuse --dynamic-config-dir, with which it took its settings from a ConfigMap."""
    saying = "unknown flag: --dynamic-config-dir|DynamicKubeletConfig feature gate must be enabled"
    if refusal(node, saying, flags={"dynamic-config-dir": f"{FOLDER}/dynamic"}):
        node.start()
        observed.affected(["kubelet", f"--dynamic-config-dir={FOLDER}/dynamic"], control=["kubelet"])
        return observed.present()

    text = json.dumps(FILE | {"maxPods": 37})
    namespace.create({"kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"kubelet": text}})
    source = {"configMap": {"namespace": namespace.name, "name": "settings", "kubeletConfigKey": "kubelet"}}
    if not dig(cluster.patch("Node", node.name, {"spec": {"configSource": source}}), "spec.configSource"):
        return observed.absent("the kubelet takes the flag, though a newer API server drops the Node's configSource")
    with pytest.raises(Exited, match="restarting to use"):
        node.until("the kubelet to end, so as to start with the ConfigMap", lambda: False)
    assert text in [file.read_text() for file in node.machine.path(f"{FOLDER}/dynamic").rglob("kubelet")]
    return observed.absent("it fetches the ConfigMap that its Node names, and ends so as to start with it")
