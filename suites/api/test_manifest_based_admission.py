import json

import pytest

from kubematrix.parts.own_components import Exited, own_apiserver

from .admission import REFUSAL, policy_with_binding

CONFIG = "apiserver.config.k8s.io/v1"


@pytest.mark.behaviour(
    "api/manifest-based-admission",
    gate="ManifestBasedAdmissionControlConfig",
    alpha="1.36",
    default="1.37",
    needs="binaries",
    apart=True,
    docs="https://kep.k8s.io/5793",
    unverified="It has been seen present only with its gate turned on, as 1.37 has not run.",
    seconds=6,
)
def test_manifest_based_admission(cluster, observed, tmp_path):
    """A policy in staticManifestsDir MUST refuse the very first request that breaks it, though the API lists none."""
    for manifest in policy_with_binding("ours.static.k8s.io", "object.metadata.name != 'forbidden'"):
        (tmp_path / f"{manifest['kind']}.json").write_text(json.dumps(manifest))
    own = {"apiVersion": CONFIG, "kind": "ValidatingAdmissionPolicyConfiguration", "staticManifestsDir": str(tmp_path)}
    plugins = [{"name": "ValidatingAdmissionPolicy", "configuration": own}]
    files = {"admission.json": json.dumps({"apiVersion": CONFIG, "kind": "AdmissionConfiguration", "plugins": plugins})}
    try:
        with own_apiserver(cluster, {"admission-control-config-file": "{files}/admission.json"}, files) as server:
            forbidden, allowed = (
                server.admin.request("POST", "/api/v1/namespaces/kube-system/configmaps", {"metadata": {"name": name}})
                for name in ("forbidden", "allowed")
            )
            listed = server.admin.get("/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies")
    except Exited as ended:
        assert "ManifestBasedAdmissionControlConfig" in ended.log, str(ended)
        return observed.absent("the server refuses the setting, for its gate is off")
    allowed.require()
    if forbidden.ok:
        return observed.absent("the setting is ignored")
    assert REFUSAL in forbidden.message, forbidden
    assert listed.require()["items"] == []
    return observed.present()
