import pytest

from .kubeadm import PROGRAMS_ONLY

BASE, DEPENDENTS = "GracefulNodeShutdown", ("GracefulNodeShutdownBasedOnPodPriority", "WindowsGracefulNodeShutdown")
READ_ON = "--secure-port -1 must"
REFUSAL = "is enabled, but depends on features that are disabled"


@pytest.mark.behaviour(
    "components/gate-dependencies",
    default="1.35",
    docs="https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/",
    breaking=True,
    remedy="Switch the dependent gates too, which the refusal names. Give AllAlpha=true only with AllBeta=true.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_gate_dependencies(cluster, observed):
    """A component MUST refuse to start with a feature gate off on which an enabled gate depends.

    The scheduler is asked, as the lightest program that has all the components' gates.
    """

    def said(*settings):
        # The port ends it once it has read the gates.
        output = cluster.run("kube-scheduler", f"--feature-gates={','.join(settings)}", "--secure-port=-1")
        assert not output.ok, output
        return output.stdout + output.stderr

    alone = said(f"{BASE}=false")
    if f"unrecognized feature gate: {BASE}" in alone and READ_ON in said("AllAlpha=true", "AllBeta=false"):
        return observed.absent("it takes every alpha gate with no beta gate")
    if READ_ON in alone and REFUSAL not in alone:
        return observed.absent(f"it takes {BASE}=false alone")
    assert f"{DEPENDENTS[0]} {REFUSAL}: [{BASE}]" in alone and READ_ON not in alone, alone
    together = said(*(f"{gate}=false" for gate in (BASE, *DEPENDENTS)))
    assert READ_ON in together and REFUSAL not in together, together
    return observed.present()
