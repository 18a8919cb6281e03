import json

import pytest

from kubematrix.testing import has_condition

from ..samples import NO_NODE
from .output import is_unknown, printed

MARK = "kubematrix.test/applied"


@pytest.mark.behaviour(
    "kubectl/any-subresource", default="1.32", stable="1.33", needs="binaries", docs="https://kep.k8s.io/2590"
)
def test_any_subresource(namespace, observed, kubectl):
    """`kubectl get` MUST take any --subresource that the server has, and a server-side `apply` MUST take that flag."""
    uid = namespace.create(namespace.pod("a", nodeSelector=NO_NODE))["metadata"]["uid"]
    status = {"conditions": [{"type": MARK, "status": "True"}]}
    manifest = json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "status": status})
    got = kubectl("get", "pod/a", "--subresource=ephemeralcontainers", "-o=json")
    applied = kubectl("apply", "--server-side", "--subresource=status", "-f-", stdin=manifest)
    if is_unknown(applied) and (is_unknown(got) or "invalid subresource value" in got.stderr):
        return observed.absent("`get` takes status and scale at most, and `apply` has no such flag")
    assert printed(got)["metadata"]["uid"] == uid
    assert "NotFound" in kubectl("get", "pod/a", "--subresource=invented").stderr
    assert applied.ok and has_condition(namespace.get("Pod", "a"), MARK), applied
    return observed.present()
