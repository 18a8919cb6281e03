import re

import pytest


@pytest.mark.behaviour(
    "api/statusz", gate="ComponentStatusz", alpha="1.32", default="1.36", docs="https://kep.k8s.io/4827"
)
def test_statusz(cluster, observed):
    """/statusz MUST name the version that /version does."""
    version = cluster.api.get("/version").require()["gitVersion"]
    reply = cluster.api.get("/statusz", headers={"Accept": "text/plain"})
    if reply.status == 404:
        return observed.absent("there is no such page")
    assert reply.ok and re.search(rf"Binary version\W+v?{re.escape(version[1:].partition('-')[0])}", reply.text), (
        reply.text
    )
    return observed.present()
