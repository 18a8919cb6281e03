import re

import pytest


@pytest.mark.behaviour(
    "kubectl/explain-openapi-v3",
    default="1.27",
    needs="binaries",
    breaking=True,
    remedy="Pass --output=plaintext-openapiv2 in scripts that parse it.",
    docs="https://kep.k8s.io/3515",
)
def test_explain_openapi_v3(observed, kubectl):
    """`kubectl explain` MUST name a kind's group, and each nested field's type."""
    output = kubectl("explain", "deployment.spec")
    selector = re.search(r"^\s*selector\s+<(\w+)>", output.stdout, re.MULTILINE)
    assert selector, output
    if selector[1] == "Object":
        return observed.absent("nested types are called Object")
    assert selector[1] == "LabelSelector" and re.search(r"^GROUP:\s+apps$", output.stdout, re.MULTILINE), output
    return observed.present()
