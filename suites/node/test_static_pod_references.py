import json

import pytest

from kubematrix.parts.own_node import FOLDER

from .own import OWN_NODE


@pytest.mark.behaviour(
    "node/static-pod-references",
    gate="PreventStaticPodAPIReferences",
    default="1.34",
    **OWN_NODE,
    breaking=True,
    remedy="Take serviceAccountName, imagePullSecrets and every Secret, ConfigMap, claim and CSI volume out of static "
    "pods, and use the host's files.",
    docs="https://kubernetes.io/docs/tasks/configure-pod-container/static-pod/",
    seconds=8,
)
def test_static_pod_references(node, namespace, observed):
    """A static pod that names a service account MUST NOT run.

    Its mirror pod was always refused, so each pod shows that it runs by a file on the node.
    """

    def write(name, **spec):
        pod = namespace.pod(
            name,
            f"touch /node/{name}.ran; sleep 86400",
            container={"volumeMounts": [{"name": "node", "mountPath": "/node"}]},
            volumes=[{"name": "node", "hostPath": {"path": FOLDER}}],
            securityContext={"runAsUser": 0, "runAsNonRoot": None},
            **spec,
        )
        pod["metadata"]["namespace"] = namespace.name
        node.write(f"manifests/{name}.json", json.dumps(pod))

    def ran(name):
        return node.machine.path(f"{FOLDER}/{name}.ran").exists()

    write("subject", serviceAccountName="default")
    node.start({"staticPodPath": f"{FOLDER}/manifests"})
    node.until("the pod to run or be refused", lambda: ran("subject") or "static pods may not reference" in node.log())
    write("control")
    node.until("a later, plain static pod to run", lambda: ran("control"), judged=False)
    if ran("subject"):
        return observed.absent("it runs")
    return observed.present()
