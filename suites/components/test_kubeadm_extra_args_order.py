import re

import pytest

from .kubeadm import FORMAT_DOCS, PROGRAMS_ONLY, container_of, extra_arguments, run_phases, takes_argument_lists


@pytest.mark.behaviour(
    "components/kubeadm-extra-args-order",
    default="1.35.1",
    docs=[FORMAT_DOCS, "https://github.com/kubernetes/kubernetes/pull/135400"],
    breaking=True,
    remedy="Put repeated flags in the order that you mean.",
    seconds=3,
    **PROGRAMS_ONLY,
)
def test_kubeadm_extra_args_order(cluster, observed, tmp_path):
    """kubeadm MUST write a flag that extraArgs repeats in the order given.

    That matters for --service-account-issuer, whose first value goes into new tokens.
    """

    def written(*names):
        given = [("service-account-issuer", f"https://{name}.example") for name in names]
        run_phases(
            cluster, tmp_path, "control-plane apiserver", apiServer={"extraArgs": extra_arguments(cluster, *given)}
        )
        command = " ".join(container_of(tmp_path, "kube-apiserver")["command"])
        return "".join(re.findall(r"--service-account-issuer=https://(\w)\.example", command))

    if not takes_argument_lists(cluster):
        assert written("b") == "b"
        return observed.absent("extraArgs is a map, which has no order and can't repeat a flag")
    orders = written(*"bca"), written(*"cab")
    if orders == ("abc", "abc"):
        return observed.absent("it sorts them by their values")
    assert orders == ("bca", "cab")
    return observed.present()
