import pytest

from ..verbs import take_the_verbs


@pytest.mark.behaviour(
    "core/config-verbs",
    uses="watches",
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#api-verbs",
    seconds=3,
)
def test_config_verbs(cluster, namespace, observed):
    """The kinds that hold configuration MUST take the verbs, and a ConfigMap or Secret MUST refuse an empty key.

    They are ConfigMap, Secret, PodTemplate, ServiceAccount, Lease, LimitRange and ResourceQuota.
    """

    def verbs(kind, fields, change, **options):
        take_the_verbs(cluster, namespace, {"kind": kind, **fields}, change=change, **options)

    def limits(cpu):
        return {"spec": {"limits": [{"type": "Container", "min": {"cpu": cpu}}]}}

    def quota(count):
        return {"hard": {"count/samples.kubematrix.test": count}}

    verbs("ConfigMap", {"data": {"a": "one"}, "binaryData": {"b": "AP8="}}, {"data": {"a": "two", "c": "three"}})
    verbs("Secret", {"type": "kubematrix.test/sample", "data": {"a": "b25l"}}, {"data": {"a": "dHdv"}})
    template = {"template": {"spec": namespace.pod("template")["spec"]}}
    verbs("PodTemplate", template, {"template": {"spec": {"hostname": "changed"}}})
    verbs("ServiceAccount", {"automountServiceAccountToken": True}, {"imagePullSecrets": [{"name": "changed"}]})
    verbs("Lease", {"spec": {"holderIdentity": "one", "leaseDurationSeconds": 41}}, {"spec": {"holderIdentity": "two"}})
    verbs("LimitRange", limits("3m"), limits("7m"))
    verbs("ResourceQuota", {"spec": quota("3")}, {"spec": quota("7")}, statuses=(quota("11"), quota("13")))

    for kind in ("ConfigMap", "Secret"):
        empty, proper = (
            namespace.try_create({"kind": kind, "metadata": {"name": "keys"}, "data": {key: "b25l"}})
            for key in ("", "a")
        )
        assert empty.refused("data"), f"a {kind} with an empty key should be refused, but: {empty}"
        assert proper.ok, f"the same {kind} with a proper key should be accepted, but: {proper}"
    return observed.present()
