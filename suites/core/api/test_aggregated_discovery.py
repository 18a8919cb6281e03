import pytest

from .definitions import SECONDS, TEXT, Definition, version

FORMS = [f"application/json;g=apidiscovery.k8s.io;v={one};as=APIGroupDiscoveryList" for one in ("v2", "v2beta1")]
EXPECTED = {
    "/api": {"v1"},
    "/apis": {"apps/v1", "batch/v1", "apiextensions.k8s.io/v1", "apiregistration.k8s.io/v1", "storage.k8s.io/v1"},
}
PLAIN = {"/api": "APIVersions", "/apis": "APIGroupList"}


def resources_in(answer):
    """By group version: each resource's name, with its kind and whether it is namespaced."""
    return {
        f"{group['metadata'].get('name', '')}/{one['version']}".lstrip("/"): {
            (resource["resource"], resource["responseKind"]["kind"], resource["scope"] == "Namespaced")
            for resource in one.get("resources") or []
        }
        for group in answer["items"]
        for one in group.get("versions") or []
    }


@pytest.mark.behaviour(
    "core/aggregated-discovery",
    gate="AggregatedDiscoveryEndpoint",
    alpha="1.26",
    default="1.27",
    stable="1.30",
    needs="cluster-changes",
    uses="custom-resources",
    docs="https://kubernetes.io/docs/concepts/overview/kubernetes-api/#aggregated-discovery",
    seconds=2,
)
def test_aggregated_discovery(cluster, namespace, observed):
    """In the aggregated form, /api and /apis MUST each give all their resources at once, a new CRD's among them.

    api/discovery-v2 shows that the form is v2.
    """

    def discover(path):
        return cluster.api.quiet.get(path, headers={"Accept": ",".join([*FORMS, "application/json"])}).require()

    for path, kind in PLAIN.items():
        plain = cluster.api.quiet.get(path)
        assert plain.require()["kind"] == kind and '"resources"' not in plain.text, (
            f"a plain request for {path} should get a {kind} without resources, but got {plain.text[:300]}"
        )
    answers = {path: discover(path) for path in PLAIN}
    kinds = {path: answer["kind"] for path, answer in answers.items()}
    if kinds == PLAIN:
        return observed.absent("the answers are the plain lists, without resources")
    assert set(kinds.values()) == {"APIGroupDiscoveryList"}, f"both paths should be aggregated, but give {kinds}"

    for path, group_versions in EXPECTED.items():
        found = resources_in(answers[path])
        for one in sorted(group_versions):
            own = cluster.api.quiet.get(f"{path}/{one}").require()["resources"]
            wanted = {(entry["name"], entry["kind"], entry["namespaced"]) for entry in own if "/" not in entry["name"]}
            assert wanted and found.get(one) == wanted, f"{path} should give {one} {wanted}, but gives {found.get(one)}"

    new = Definition(cluster, namespace, "discovered", [version("v1", {"colour": TEXT})])
    assert f"{new.group}/v1" not in resources_in(answers["/apis"]), "the CRD is listed before it is made"
    cluster.create(new.manifest)
    cluster.until(
        "the new CRD to join the aggregated form",
        lambda: resources_in(discover("/apis")).get(f"{new.group}/v1"),
        lambda resources: resources == {(new.plural, new.kind, False)},
        seconds=SECONDS,
    )
    return observed.present()
