import pytest

from ..samples import pod, send, thing
from .slices import NOWHERE


def policy(cidr):
    return thing("NetworkPolicy", spec={"podSelector": {}, "ingress": [{"from": [{"ipBlock": {"cidr": cidr}}]}]})


def resolver(address):
    return pod(dnsConfig={"nameservers": [address]})


# The plain form, the odd one, and the words of its warning and of its refusal.
CASES = [
    (policy("192.0.2.0/24"), policy("192.0.2.5/24"), "ambiguous", "bits set beyond the prefix"),
    (resolver(NOWHERE), resolver("192.000.002.001"), "non-standard IP address", "leading 0s"),
]


@pytest.mark.behaviour("networking/odd-address-warnings", default="1.33", docs="https://kep.k8s.io/4858")
def test_odd_address_warnings(namespace, observed):
    """A CIDR with host bits, and an address with leading zeros, MUST draw a warning unless they are refused as such.

    The warning breaks nothing. The refusal, from 1.36, is networking/strict-ip-validation: write the plain form.
    """
    replies = []
    for plain, odd, _, _ in CASES:
        _, control = send(namespace, plain, "plain")
        assert control.ok and not any("192." in warning for warning in control.warnings), (control, control.warnings)
        replies.append(send(namespace, odd, "odd")[1])
    if all(reply.ok and not any("192." in warning for warning in reply.warnings) for reply in replies):
        return observed.absent("both are accepted with no warning")
    for reply, (_, _, warned, refused) in zip(replies, CASES, strict=True):
        said = " ".join(reply.warnings) if reply.ok else reply.message
        assert (warned if reply.ok else refused) in said, (reply, reply.warnings)
    return observed.present()
