import pytest


@pytest.mark.behaviour(
    "node/downward-api-hugepages",
    gate="DownwardAPIHugePages",
    alpha="1.20",
    default="1.23",
    stable="1.27",
    wants_node=True,
    docs="https://kep.k8s.io/2053",
    seconds=4,
    unverified="A limit above 0 has not been seen, for lack of a host with huge pages.",
)
def test_downward_api_hugepages(cluster, namespace, observed):
    """A variable with a resourceFieldRef to limits.hugepages-2Mi MUST hold that limit in bytes.

    On a node without huge pages the limit is 0.
    """
    limit = 4 * 2**20 if cluster.offers("hugetlb") else 0
    container = {
        "env": [{"name": "PAGES", "valueFrom": {"resourceFieldRef": {"resource": "limits.hugepages-2Mi"}}}],
        "resources": {"limits": {"memory": "48Mi", **({"hugepages-2Mi": str(limit)} if limit else {})}},
    }
    pod = namespace.pod("a", "echo $PAGES", container=container)
    reply = namespace.try_create(pod, dry_run=True)
    if reply.refused("spec.containers[0].env[0].valueFrom.resourceFieldRef.resource", "Unsupported value"):
        return observed.absent("the resource is not supported there")
    reply.require()
    observed.present_so_far("node")
    namespace.create(pod)
    assert namespace.output_of("a").split() == [str(limit)]
    return observed.present()
