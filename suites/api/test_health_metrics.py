import pytest


@pytest.mark.behaviour(
    "api/health-metrics",
    covers="ComponentSLIs",  # the API server shows the page whatever the gate says
    default="1.27",
    stable="1.32",
    docs="https://kep.k8s.io/3466",
)
def test_health_metrics(cluster, observed):
    """/metrics/slis MUST show the state of each health check."""
    cluster.api.get("/readyz").require()
    reply = cluster.api.quiet.get("/metrics/slis")
    if reply.status == 404:
        return observed.absent("there is no such page")
    assert 'kubernetes_healthcheck{name="ping",type="readyz"} 1' in reply.text, reply.text[:500]
    return observed.present()
