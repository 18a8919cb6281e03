import re

import pytest


@pytest.mark.behaviour("kubectl/kyaml", default="1.35", stable="1.37", needs="binaries", docs="https://kep.k8s.io/5295")
def test_kyaml(namespace, observed, kubectl):
    """`-o kyaml` MUST print braces and quoted strings, so that the text `no` stays text."""
    namespace.create("configmap.yaml", name="a", data={"country": "no"})
    assert 'data:\n  country: "no"' in kubectl("get", "configmap/a", "-o=yaml").stdout
    output = kubectl("get", "configmap/a", "-o=kyaml")
    if "unable to match a printer" in output.stderr:
        return observed.absent("there is no such printer")
    assert re.search(r'data: \{\s+country: "no",\s+\}', output.stdout), output
    return observed.present()
