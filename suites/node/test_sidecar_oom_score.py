import pytest


@pytest.mark.behaviour("node/sidecar-oom-score", default="1.32", needs="node", docs="https://kep.k8s.io/753", seconds=5)
def test_sidecar_oom_score(cluster, namespace, observed):
    """In a Burstable pod, the OOM killer MUST NOT prefer a sidecar to the main container for its smaller request."""
    node = cluster.nodes()[0]
    hundredth = int(node["status"]["capacity"]["memory"].removesuffix("Ki")) // 100  # worth ten points
    large, small = ({"resources": {"requests": {"memory": amount}}} for amount in (f"{hundredth}Ki", "1Mi"))
    pod = namespace.pod("a", container=large, nodeName=node["metadata"]["name"])
    pod["spec"]["initContainers"] = [pod["spec"]["containers"][0] | small | {"name": "side", "restartPolicy": "Always"}]
    if namespace.try_create(pod, dry_run=True).dropped("spec.initContainers[0].restartPolicy"):
        return observed.absent("there are no sidecars")
    namespace.start(pod)
    main, sidecar = (
        int(namespace.exec("a", "cat /proc/1/oom_score_adj", container=name).stdout) for name in ("main", "side")
    )
    assert main in (990, 991)
    if sidecar == 999:
        return observed.absent("the sidecar's score follows its own request")
    assert sidecar == main
    return observed.present()
