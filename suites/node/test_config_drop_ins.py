import json

import pytest

from kubematrix.parts.own_node import FOLDER

from .own import OWN_NODE, refusal

HEAD = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}


@pytest.mark.behaviour(
    "node/config-drop-ins", default="1.30", stable="1.35", **OWN_NODE, docs="https://kep.k8s.io/3983", seconds=6
)
def test_config_drop_ins(node, observed):
    """The .conf files in --config-dir MUST override the kubelet's file, and the later by name the earlier."""
    for name, pods in {"20-later.conf": 37, "10-earlier.conf": 29, "30-other.json": 41}.items():
        node.write(f"drop-ins/{name}", json.dumps(HEAD | {"maxPods": pods}))
    saying = "unknown flag: --config-dir|KUBELET_CONFIG_DROPIN_DIR_ALPHA"
    if why := refusal(node, saying, {"maxPods": 23}, {"config-dir": f"{FOLDER}/drop-ins"}):
        return observed.absent(why)
    assert node.status()["capacity"]["pods"] == "37"
    return observed.present()
