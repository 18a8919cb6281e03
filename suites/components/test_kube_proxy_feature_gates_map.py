import json
import re

import pytest

from kubematrix.testing import ObjectsWith

HEADER = {"apiVersion": "kubeproxy.config.k8s.io/v1alpha1", "kind": "KubeProxyConfiguration"}


@pytest.mark.behaviour(
    "components/kube-proxy-feature-gates-map",
    default="1.10",
    needs=["binaries"],
    docs=[
        "https://kubernetes.io/docs/reference/config-api/kube-proxy-config.v1alpha1/",
        "https://github.com/kubernetes/kubernetes/pull/57962",
    ],
    breaking=True,
    affects=ObjectsWith("featureGates", r"\w+=.*", kind="KubeProxyConfiguration"),
    harm="stops",
    remedy="Write featureGates as a map.",
    apart=True,
)
def test_kube_proxy_feature_gates_map(cluster, observed, tmp_path):
    """kube-proxy's configuration MUST take featureGates as a map, and refuse the string that it once was.

    The release note's example names SupportIPVSProxyMode, a gate that is fatal from 1.20. The test uses AllAlpha.
    """
    given, written = tmp_path / "given.yaml", tmp_path / "written.yaml"

    def load(gates):
        given.write_text(json.dumps(HEADER | {"featureGates": gates}))
        # It writes what it has read, and ends before it touches the network.
        return cluster.run("kube-proxy", "--config", given, "--write-config-to", written)

    as_string, as_map = load("AllAlpha=false"), load({"AllAlpha": False})
    if as_string.ok and not as_map.ok:
        return observed.absent("it takes the string, and refuses the map")

    assert not as_string.ok and "featuregates" in as_string.stderr.lower(), as_string
    assert as_map.ok, as_map
    assert re.search(r"^featureGates:\n +AllAlpha: false$", written.read_text(), re.MULTILINE), written.read_text()
    observed.affected(
        HEADER | {"featureGates": "AllAlpha=false"}, control=HEADER | {"featureGates": {"AllAlpha": False}}
    )
    return observed.present()
