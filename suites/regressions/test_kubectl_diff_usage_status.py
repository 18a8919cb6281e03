import pytest

from .checks import pull
from .kubectl import kubectl


@pytest.mark.behaviour("regressions/kubectl-diff-usage-status", needs=["binaries"], docs=pull(105445))
def test_kubectl_diff_usage_status(cluster, namespace, observed):
    """`kubectl diff` MUST end with a status above 1 on a usage error, since 1 means that there are differences."""
    output = kubectl(cluster, namespace, "diff", "--misspelt")
    assert "unknown flag" in output.stderr
    assert output.status != 1, "a usage error ended with the status for differences"
    assert output.status > 1
    observed.present()
