import re

import pytest
import yaml

from .kubeadm import (
    FORMAT_DOCS,
    NO_TOOLS,
    PROGRAMS_ONLY,
    container_of,
    own_format,
    run_phases,
    try_listing,
    write_configuration,
)

NEW, OLD = "kubeadm.k8s.io/v1beta4", "kubeadm.k8s.io/v1beta3"


@pytest.mark.behaviour(
    "components/kubeadm-v1beta4",
    default="1.31",
    docs=[FORMAT_DOCS, "https://kep.k8s.io/970"],
    breaking=True,
    remedy="Let programs that read the ConfigMap kubeadm-config take extraArgs as a list of names and values.",
    seconds=3,
    **PROGRAMS_ONLY,
)
def test_kubeadm_v1beta4(cluster, observed, tmp_path):
    """kubeadm MUST write its configuration as v1beta4, whose extraArgs is a list that may give a flag twice.

    While kubeadm still reads v1beta3, `kubeadm config migrate` must turn the map into that list.
    """
    _, listed = try_listing(cluster, tmp_path, apiVersion=NEW)
    if re.search(f'(experimental API spec:|is registered for version) "{NEW}"', listed.stderr) and not listed.ok:
        return observed.absent(f"it refuses the format, and writes {own_format(cluster)}")
    assert own_format(cluster) == NEW

    twice = [{"name": "service-account-issuer", "value": f"https://{name}.example"} for name in "ab"]
    run_phases(cluster, tmp_path, "control-plane apiserver", apiServer={"extraArgs": twice})
    issuers = [word for word in container_of(tmp_path, "kube-apiserver")["command"] if "account-issuer" in word]
    assert issuers == ["--{name}={value}".format_map(argument) for argument in twice]

    old = tmp_path / "old.yaml"
    write_configuration(cluster, old, apiVersion=OLD, apiServer={"extraArgs": {"request-timeout": "77s"}})
    migrated = cluster.run("kubeadm", "config", "migrate", "--old-config", old, env=NO_TOOLS)
    if f'old API spec: "{OLD}"' not in migrated.stderr:  # components/kubeadm-v1beta3-removed
        assert migrated.ok, migrated
        settings = next(one for one in yaml.safe_load_all(migrated.stdout) if one["kind"] == "ClusterConfiguration")
        assert settings["apiVersion"] == NEW
        assert settings["apiServer"]["extraArgs"] == [{"name": "request-timeout", "value": "77s"}]
    return observed.present()
