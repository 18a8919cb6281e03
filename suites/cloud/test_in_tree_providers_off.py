import re

import pytest

from kubematrix.parts.own_node import FOLDER, NEEDS, Exited, own_node
from kubematrix.testing import Flags, NotRun

from .addresses import EXTERNAL

GATE = "DisableCloudProviders"
PROVIDERS = ["gce", "azure", "vsphere"]


def command(provider):
    return ["kubelet", f"--cloud-provider={provider}"]


@pytest.mark.behaviour(
    "cloud/in-tree-providers-off",
    gate=GATE,
    alpha="1.22",
    default="1.29",
    stable="1.31",
    needs=NEEDS,
    follows="node",
    breaking=True,
    affects=Flags("kubelet", ("cloud-provider",), "|".join(PROVIDERS)),
    remedy="Give kubelets and the controller manager --cloud-provider=external, and run a cloud controller manager.",
    docs="https://kep.k8s.io/2395",
    unverified="On 1.29 and 1.30 it can't be run without a cloud. cloud/manager-providers-off shows the gate there.",
    seconds=15,
)
def test_in_tree_providers_off(cluster, namespace, observed):
    """A kubelet MUST refuse to start with --cloud-provider set to gce, azure or vsphere, and start with `external`.

    Its --cloud-config names a directory, so that no release ever starts a provider.
    """
    usage = cluster.run("kubelet", "--help").stdout
    has_config = "--cloud-config " in usage
    is_gated = cluster.gates.get(GATE, f"{GATE}=true|false (BETA - default=true)" in usage)
    with own_node(cluster, namespace) as node:
        for provider in PROVIDERS:
            with pytest.raises(Exited) as exited:
                node.start(flags={"cloud-provider": provider} | ({"cloud-config": FOLDER} if has_config else {}))
            said = exited.value.log
            if provider == PROVIDERS[0] and "could not init cloud provider" in said and "is a directory" in said:
                if is_gated:
                    raise NotRun("this kubelet consults its gate only once a provider has started, which takes a cloud")
                return observed.absent("it sets about starting the provider, and ends over its configuration")
            assert re.search("unknown cloud provider|built-in cloud providers are disabled", said), exited.value
        node.start(flags=EXTERNAL)
    observed.affected(*map(command, PROVIDERS), control=command("external"))
    return observed.present()
