import json

import pytest

from kubematrix.testing import dig

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour("regressions/kubectl-apply-null-label", needs=["binaries"], docs=pull(129257))
def test_kubectl_apply_null_label(cluster, namespace, observed):
    """`kubectl apply` MUST NOT drop a manifest's other annotations because one of them is null."""
    manifest = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "noted", "annotations": {"kept": "yes", "blank": None}},
    }
    succeeded(kubectl(cluster, namespace, "apply", "--validate=false", "--filename=-", stdin=json.dumps(manifest)))
    annotations = dig(namespace.get("ConfigMap", "noted"), "metadata.annotations", {})
    assert "kept" in annotations, "the annotation beside the null one was dropped"
    assert annotations["kept"] == "yes"
    observed.present()
