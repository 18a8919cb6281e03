import re

import pytest

from kubematrix.testing import ClusterError, Flags

from ..tables import row

MANAGER = "kube-controller-manager"


def removed(id, default, providers, **marker):
    return row(
        id,
        f"The controller manager MUST refuse to start with --cloud-provider set to {' or '.join(providers)}.",
        default,
        providers,
        needs=["binaries", "flags"],
        affects=Flags(MANAGER, ("cloud-provider",), "|".join(providers)),
        remedy="Give it and the kubelets --cloud-provider=external, and run a cloud controller manager.",
        kep=2395,
        seconds=8,
        **marker,
    )


ROWS = [
    removed("cloud/openstack-provider-removed", "1.26", ["openstack"]),
    removed("cloud/aws-provider-removed", "1.27", ["aws"]),
    removed(
        "cloud/manager-providers-off",
        "1.29",
        ["gce", "azure", "vsphere"],
        gate="DisableCloudProviders",
        alpha="1.22",
        stable="1.31",
    ),
]


@pytest.mark.parametrize("providers", ROWS)
def test_manager_provider_removed(cluster, observed, tmp_path, providers):
    """Its --cloud-config can't be parsed, so no release ever starts a provider or calls on a cloud.

    The control is `external`, which gets as far as the first controller, whose key is missing.
    """
    (config := tmp_path / "cloud.conf").write_text("[\n")
    flags = {
        "kubeconfig": cluster.kubeconfig,
        "leader-elect": "false",
        "secure-port": 0,
        "controllers": "serviceaccount-token",
        "service-account-private-key-file": tmp_path / "missing.key",
        "cloud-config": config,
    }
    if not cluster.version.at_least("1.23"):
        flags["port"] = 0
    if cluster.gates:
        flags["feature-gates"] = ",".join(f"{gate}={str(on).lower()}" for gate, on in cluster.gates.items())

    def command(provider):
        return [MANAGER, f"--cloud-provider={provider}", *(f"--{flag}={value}" for flag, value in flags.items())]

    def last_words(provider):
        output = cluster.run(*command(provider))
        assert not output.ok, output
        if "failed to wait for apiserver" in output.stderr:
            raise ClusterError("the test's own controller manager ended, as the API server was not healthy")
        return output.stderr

    for provider in providers:
        said = last_words(provider)
        if provider == providers[0] and "could not init cloud provider" in said:
            return observed.absent("it sets about starting the provider, and ends over the file")
        assert re.search("unknown cloud provider|built-in cloud providers are disabled", said), said[-1000:]
    assert "missing.key" in last_words("external")
    observed.affected(*map(command, providers), control=command("external"))
    return observed.present()
