import datetime

import pytest

from ..verbs import differences, take_the_verbs

CORE = {"text": "message", "subject": "involvedObject", "reporter": "reportingComponent"}
NEWER = {"text": "note", "subject": "regarding", "reporter": "reportingController"}
"""The fields that the two groups name differently."""


@pytest.mark.behaviour(
    "core/event-verbs",
    uses="watches",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/cluster-resources/event-v1/",
    seconds=2,
)
def test_event_verbs(cluster, namespace, observed):
    """Events MUST take the verbs in the core group and in events.k8s.io, and each group MUST show the other's."""
    newer = cluster.api.get("/apis/events.k8s.io").require()["preferredVersion"]["groupVersion"]
    groups = {"v1": CORE, newer: NEWER}
    now = datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    def series(count):
        return {"series": {"count": count, "lastObservedTime": now}}

    def event(api_version, subject):
        names = groups[api_version]
        return {
            "apiVersion": api_version,
            "kind": "Event",
            "eventTime": now,
            "type": "Normal",
            "action": "Sampling",
            "reason": "Sampled",
            "reportingInstance": namespace.name,
            names["reporter"]: "kubematrix.test/sampler",
            names["subject"]: {"kind": "Sample", "namespace": namespace.name, "name": subject},
            names["text"]: f"something happened to {subject}",
            **series(3),
        }

    for api_version in groups:
        take_the_verbs(cluster, namespace, event(api_version, "verbs"), change=series(7))

    written = {"core": "v1", "newer": newer}
    for name, api_version in written.items():
        namespace.create(event(api_version, name) | {"metadata": {"name": name}})
    for name, api_version in zip(written, reversed(written.values()), strict=True):
        wrong = differences(event(api_version, name), namespace.get(f"{api_version}/Event", name))
        assert not wrong, f"an Event of {written[name]} should read the same in {api_version}, but {'; '.join(wrong)}"
    for subject, wanted in (("core", ["core"]), ("newer", ["newer"]), ("another", [])):
        found = [one["metadata"]["name"] for one in namespace.events(subject)]
        assert found == wanted, f"a field selector for the object {subject} should find {wanted}, but finds {found}"
    return observed.present()
