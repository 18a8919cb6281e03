"""Feature gates: those that go together, and the APIs that they guard."""

import sys

import pytest

from kubematrix import backends
from kubematrix.backends.gate_check import GatesMissing, check_gates
from kubematrix.model.errors import ClusterError, InputError
from kubematrix.model.gates import gated_apis, parse_gates
from kubematrix.model.spec import Setup, Spec
from kubematrix.model.versions import Version

# As an API server does from 1.35, it names only the direct dependencies that are unmet.
SERVER = """
import sys
given = dict(entry.split("=") for entry in sys.argv[1].removeprefix("--feature-gates=").split(","))
on = {"Base": True, "Middle": True, "Top": True, "Held": True, "Locked": True, "New": False, "Newer": False}
on |= {gate: value == "true" for gate, value in given.items()}
if not on["Locked"]:
    sys.exit("cannot set feature gate Locked to false, feature is locked to true")
for gate, needs in {"Middle": ["Base"], "Top": ["Middle"], "Locked": ["Held"], "Newer": ["New", "Base"]}.items():
    if on[gate] and (off := [need for need in needs if not on[need]]):
        print(f"{gate} is enabled, but depends on features that are disabled: [{' '.join(off)}]")
"""


def check(gates):
    check_gates([sys.executable, "-I", "-S", "-c", SERVER], Version(1, 35, 0), parse_gates([gates]))


@pytest.mark.parametrize(("given", "further"), [("Base=false", "Middle=false,Top=false"), ("Newer=true", "New=true")])
def test_the_gates_to_set_as_well_are_named_and_suffice(given, further):
    with pytest.raises(GatesMissing, match=f"Set these as well: {further}$") as raised:
        check(given)
    assert raised.value.further == parse_gates([further])
    check(f"{given},{further}")


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ("Base=false,Top=true", "Middle depends on Base, Top depends on Middle, so .* contradict"),
        ("Held=false", "Locked depends on Held, and Locked is locked to true"),
    ],
)
def test_gates_that_nothing_can_complete_are_refused(given, says):
    with pytest.raises(InputError, match=says) as raised:
        check(given)
    assert not isinstance(raised.value, GatesMissing)


def test_a_gates_api_follows_the_minor():
    def on(minor, enabled=True):
        return list(gated_apis({"MutatingAdmissionPolicy": enabled}, Version(1, minor, 0)).values())

    alpha, beta = (f"admissionregistration.k8s.io/{version}" for version in ("v1alpha1", "v1beta1"))
    assert [on(minor) for minor in range(31, 37)] == [[], [alpha], [alpha], [beta], [beta], []]
    assert on(34, enabled=False) == []


@pytest.mark.real
@pytest.mark.usefixtures("cache")
def test_a_gate_comes_with_its_api_or_the_start_fails():
    def start(**more):
        setup = Setup(gates={"ClusterTrustBundle": True}, **more)
        return backends.named("native").start(Spec(release="1.34.3", nodes=0, controllers=False, setup=setup))

    cluster = start()
    try:
        assert cluster.api.get("/apis/certificates.k8s.io/v1beta1/clustertrustbundles").ok
    finally:
        cluster.stop()
    with pytest.raises(ClusterError, match=r"ClusterTrustBundle needs certificates\.k8s\.io/v1beta1, .* answers 404"):
        start(flags={"apiserver": {"runtime-config": "batch/v1=true"}}).stop()
