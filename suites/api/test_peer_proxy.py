import re

import pytest

from kubematrix.parts.own_components import Exited
from kubematrix.parts.own_storage import peer_apiservers

JOBS = "/apis/batch/v1/namespaces/kube-system/jobs"
POD = {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none"}]}


@pytest.mark.behaviour(
    "api/peer-proxy",
    gate="UnknownVersionInteroperabilityProxy",
    also_gates="APIServerIdentity",
    alpha="1.33",
    default="1.36",
    needs="binaries",
    apart=True,
    docs=["https://kubernetes.io/docs/concepts/architecture/mixed-version-proxy/", "https://kep.k8s.io/4020"],
    seconds=15,
)
def test_peer_proxy(cluster, observed):
    """An API server with --peer-ca-file MUST forward a request for a resource that only its peer serves.

    From 1.28 to 1.32 the gate had an earlier form, which took StorageVersionAPI too.
    """
    try:
        with peer_apiservers(cluster, {}, {"runtime-config": "batch/v1=false"}) as (full, lacking):
            job = {"metadata": {"name": "ours"}, "spec": {"template": {"spec": POD}}}
            uid = full.admin.request("POST", JOBS, job).require()["metadata"]["uid"]
            reply = cluster.until("the Jobs to be forwarded", lambda: lacking.admin.get(JOBS), lambda reply: reply.ok)
            assert [job["metadata"]["uid"] for job in reply.body["items"]] == [uid]
            # A request that says it has been forwarded once is served locally or not at all.
            assert lacking.admin.get(JOBS, headers={"x-kubernetes-peer-proxied": "true"}).status == 404
            assert lacking.admin.get(JOBS.replace("jobs", "nothings")).status == 404
    except Exited as ended:
        assert re.search("unknown flag: --peer-ca-file|--peer-ca-file requires", ended.log), str(ended)
        return observed.absent("the server refuses --peer-ca-file")
    return observed.present()
