import json

import pytest

from .kubeadm import DOCS, PROGRAMS_ONLY, listed_images, try_listing

GROUP = "output.kubeadm.k8s.io"


@pytest.mark.behaviour(
    "components/kubeadm-output-v1alpha3",
    default="1.31",
    docs=[f"{DOCS}kubeadm-config/", "https://kep.k8s.io/2504"],
    breaking=True,
    remedy="Let scripts accept output.kubeadm.k8s.io/v1alpha3.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_kubeadm_output_v1alpha3(cluster, observed, tmp_path):
    """`kubeadm config images list -o json` MUST print its images as output.kubeadm.k8s.io/v1alpha3."""
    _, listed = try_listing(cluster, tmp_path, "-o", "json")
    if "unknown shorthand flag: 'o'" in listed.stderr:
        return observed.absent("it has no structured output")
    assert listed.ok, listed
    printed = json.loads(listed.stdout)
    assert sorted(printed["images"]) == sorted(listed_images(cluster, tmp_path).values()), printed
    if printed["apiVersion"] in (f"{GROUP}/v1alpha1", f"{GROUP}/v1alpha2"):
        return observed.absent(f"it prints {printed['apiVersion']}")
    assert printed["apiVersion"] == f"{GROUP}/v1alpha3", printed
    return observed.present()
