import json

import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .kubectl import kubectl, succeeded


@pytest.mark.behaviour(
    "regressions/kubectl-apply-null-label",
    needs=["binaries"],
    docs=pull(129257),
    known=KnownBug(
        versions="..1.32",
        symptom="annotation beside the null one was dropped",
        reason="One null annotation makes kubectl apply drop all the others.",
        link=pull(129257),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, "
        "1.25.3, 1.29.4, 1.30.3, 1.32.2",
    ),
)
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
