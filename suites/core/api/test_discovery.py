import re

import pytest

CORE = """configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods
    pods/binding pods/eviction pods/exec pods/log pods/status podtemplates replicationcontrollers resourcequotas secrets
    serviceaccounts services"""
WELL_KNOWN = {
    "admissionregistration.k8s.io": "mutatingwebhookconfigurations validatingwebhookconfigurations",
    "apiextensions.k8s.io": "customresourcedefinitions",
    "apiregistration.k8s.io": "apiservices",
    "apps": "controllerrevisions daemonsets deployments deployments/scale replicasets statefulsets",
    "authentication.k8s.io": "tokenreviews",
    "authorization.k8s.io": "localsubjectaccessreviews selfsubjectaccessreviews subjectaccessreviews",
    "autoscaling": "horizontalpodautoscalers",
    "batch": "jobs",
    "certificates.k8s.io": "certificatesigningrequests",
    "coordination.k8s.io": "leases",
    "discovery.k8s.io": "endpointslices",
    "events.k8s.io": "events",
    "networking.k8s.io": "networkpolicies",
    "node.k8s.io": "runtimeclasses",
    "policy": "poddisruptionbudgets",
    "rbac.authorization.k8s.io": "clusterrolebindings clusterroles rolebindings roles",
    "scheduling.k8s.io": "priorityclasses",
    "storage.k8s.io": "csinodes storageclasses volumeattachments",
}
"""By group: what its preferred version holds on every release."""
ON_SOME_RELEASES = {
    "extensions": "ingresses",
    "flowcontrol.apiserver.k8s.io": "flowschemas prioritylevelconfigurations",
    "internal.apiserver.k8s.io": "",
    "resource.k8s.io": "resourceclaims resourceclaimtemplates",
    "storagemigration.k8s.io": "",
}


@pytest.mark.behaviour(
    "core/discovery", docs="https://kubernetes.io/docs/concepts/overview/kubernetes-api/#discovery-api", seconds=1
)
def test_discovery(cluster, observed):
    """The server MUST tell its version, and list each built-in group with its versions and well-known resources.

    A vendor may put a plus after the minor.
    """
    api = cluster.api
    version = api.get("/version").require()
    told = f"{version.get('major')}.{version.get('minor')}"
    assert re.fullmatch(r"\d+\.\d+\+?", told), f"/version should give a numeric major and minor, but gives {told!r}"
    assert version["gitVersion"].startswith(f"v{told.rstrip('+')}."), f"/version contradicts itself: {version}"

    def check_document(path, group_version, wanted):
        document = api.quiet.get(path).require()
        named = document.get("kind"), document.get("groupVersion")
        assert named == ("APIResourceList", group_version), f"{path} should name itself, but is {named}"
        missing = sorted(set(wanted.split()) - {resource["name"] for resource in document.get("resources") or []})
        assert not missing, f"{path} should hold its well-known resources, but lacks {missing}"

    core = api.get("/api").require().get("versions")
    assert core == ["v1"], f"/api should list v1, but lists {core}"
    check_document("/api/v1", "v1", CORE)

    groups = {group["name"]: group for group in api.get("/apis").require()["groups"]}
    missing = sorted(WELL_KNOWN.keys() - groups.keys())
    assert not missing, f"/apis should list each built-in group, but lacks {missing}"
    for name, wanted in (WELL_KNOWN | ON_SOME_RELEASES).items():
        if not (group := groups.get(name)):
            continue
        own = api.quiet.get(f"/apis/{name}").require()
        for source in (group, own):
            assert source.get("preferredVersion") in group["versions"], (
                f"{name} should prefer one of {group['versions']}, but prefers {source.get('preferredVersion')}"
            )
        for listed in group["versions"]:
            group_version = f"{name}/{listed['version']}"
            check_document(f"/apis/{group_version}", group_version, wanted * (listed == group["preferredVersion"]))

    for path in ("/apis/invented.kubematrix.test", "/apis/invented.kubematrix.test/v1", "/apis/apps/v97"):
        reply = api.get(path)
        assert reply.status == 404, f"an invented group or version should give 404, but: {reply}"
    return observed.present()
