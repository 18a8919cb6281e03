import pytest

from kubematrix.testing import ObjectsWith, dig

from ..samples import send, thing


@pytest.mark.behaviour(
    "networking/network-policy-end-port",
    gate="NetworkPolicyEndPort",
    alpha="1.21",
    default="1.22",
    stable="1.25",
    breaking=True,
    affects=ObjectsWith("spec.*[].ports[].endPort", kind="NetworkPolicy"),
    harm="differs",
    remedy="Review such policies: a rule that opened one port now opens the range.",
    docs="https://kep.k8s.io/2079",
)
def test_network_policy_end_port(namespace, observed):
    """The API MUST keep a policy's endPort, and refuse one below its port. Enforcing it is the network plugin's job."""

    def attempt(**end):
        spec = {"podSelector": {}, "ingress": [{"ports": [{"port": 32000, **end}]}]}
        return send(namespace, thing("NetworkPolicy", "networking.k8s.io/v1", spec=spec), "a")

    (subject, kept), (_, backwards) = attempt(endPort=32768), attempt(endPort=31000)
    if kept.dropped("spec.ingress[0].ports[0].endPort") and backwards.ok:
        return observed.absent("the field is dropped")
    assert dig(kept.require(), "spec.ingress[0].ports[0].endPort") == 32768
    assert backwards.status == 422 and "endPort" in backwards.message, backwards
    observed.affected(subject, control=attempt()[0])
    return observed.present()
