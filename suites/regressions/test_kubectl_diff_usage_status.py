import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl


@pytest.mark.behaviour(
    "regressions/kubectl-diff-usage-status",
    needs=["binaries"],
    docs=pull(105445),
    known=KnownBug(
        versions="..1.22",
        symptom="usage error ended with the status for differences",
        reason="kubectl diff ends with status 1 on an unknown flag.",
        link=pull(105445),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2, 1.22.4",
    ),
)
def test_kubectl_diff_usage_status(cluster, namespace, observed):
    """`kubectl diff` MUST end with a status above 1 on a usage error, since 1 means that there are differences."""
    output = kubectl(cluster, namespace, "diff", "--misspelt")
    assert "unknown flag" in output.stderr
    assert output.status != 1, "a usage error ended with the status for differences"
    assert output.status > 1
    observed.present()
