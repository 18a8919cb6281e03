"""What assess concludes without a server: on a route of which no release can be had."""

import base64
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.assess import usage
from kubematrix.assess.route import plan
from kubematrix.assess.runner import Servers, assess, conclude
from kubematrix.assess.secrets import without_data
from kubematrix.catalogue.breaking import bundled_breaking
from kubematrix.check.ignores import Ignores
from kubematrix.cli import main
from kubematrix.client.discovery import Resource
from kubematrix.manifests import Manifest, Reading, read
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Version
from tests.support.objects import INPUTS, budget, service, thing, webhook, workload


def unavailable(version):
    raise Unavailable(f"no {version} here")


def route(start, end):
    return plan(Version.parse(start), Version.parse(end), unavailable, {}, is_live=False)


def judged(start, end, *objects, files=(), ignores=()):
    reading = read(INPUTS / name for name in files)
    reading.add(Reading([Manifest("a.yaml", 1, one) for one in objects]))
    result = assess(route(start, end), reading, [], None, Servers(None, None, Setup(), "default"))
    conclude(result, Ignores(list(ignores)))
    return result


def brief(result):
    return [(one.severity, one.release, one.source) for one in result.findings]


def stored(body, **metadata):
    return body | {"metadata": body["metadata"] | {"uid": "1"} | metadata}


def test_timelines_stand_in_for_servers_and_the_document_says_so():
    result = judged("1.24", "1.33", files=["git-repo.yaml", "exported-budget.yaml", "helm-release.yaml"])
    assert brief(result) == [
        ("blocker", "1.25", "helm-release"),
        ("warning", "1.25", "last-applied"),
        ("blocker", "1.33", "manifest"),
    ]
    assert (result.findings[2].object.line, result.findings[2].behaviour) == (20, "storage/git-repo-disabled")
    assert len(result.not_checked) == 9


def test_a_sound_workload_has_no_finding_on_any_route():
    probe = {"httpGet": {"path": "/", "port": 80}}
    resources = {"requests": {"cpu": "100m", "memory": "64Mi"}, "limits": {"cpu": "1", "memory": "64Mi"}}
    container = {
        "readinessProbe": probe,
        "livenessProbe": probe,
        "resources": resources,
        "ports": [{"containerPort": 80}],
    }
    sound = [workload("web", replicas=2, container=container), service("web"), budget("web", maxUnavailable=1)]
    assert judged("1.21", "1.38", *sound).findings == []


@pytest.mark.parametrize(
    "holder",
    [
        stored(
            thing("v1", "Pod", "a", spec={"containers": [{"command": ["kube-apiserver", "--insecure-port=0"]}]}),
            ownerReferences=[{"apiVersion": "v1", "kind": "Node", "controller": True}],
        ),
        thing("kubeadm.k8s.io/v1beta3", "ClusterConfiguration", "", apiServer={"extraArgs": {"insecure-port": "0"}}),
    ],
)
def test_a_removed_flag_is_named(holder):
    result = judged("1.23", "1.24", holder)
    assert brief(result) == [("blocker", "1.24", "flags")]
    assert "--insecure-port" in result.findings[0].message
    assert judged("1.22", "1.23", holder).findings == []


@pytest.mark.parametrize(
    ("replicas", "spec", "blocks"),
    [
        (3, {"maxUnavailable": 0}, True),
        (3, {"maxUnavailable": "0%"}, True),
        (3, {"maxUnavailable": "1%"}, False),
        (3, {"minAvailable": "67%"}, True),
        (3, {"minAvailable": "66%"}, False),
        (3, {"minAvailable": 2}, False),
        (0, {"minAvailable": 1}, False),
        (1, {"minAvailable": 1, "app": "another"}, False),
    ],
)
def test_budgets(replicas, spec, blocks):
    result = judged("1.33", "1.34", workload("a", replicas=replicas), budget("a", **spec))
    assert brief(result) == [("blocker", None, "drain")] * blocks


def test_two_budgets_on_one_pod_block():
    budgets = [budget(name, app="a", maxUnavailable=1) for name in "ab"]
    assert brief(judged("1.33", "1.34", workload("a", replicas=3), *budgets)) == [("blocker", None, "drain")]


EXEMPT = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["hooks"]}]}


@pytest.mark.parametrize(
    ("replicas", "settings", "severities"),
    [
        (1, {}, ["blocker"]),
        (3, {}, ["warning"]),
        (1, {"failurePolicy": "Ignore"}, []),
        (1, {"namespaceSelector": EXEMPT}, []),
        (1, {"objectSelector": {"matchLabels": {"inject": "yes"}}}, []),
        (1, {"resource": "configmaps"}, []),
        (3, {"resource": "nodes"}, ["warning"]),
    ],
)
def test_webhooks(replicas, settings, severities):
    objects = [workload("a", "hooks", replicas=replicas), service("a", "hooks"), webhook("a", "hooks", **settings)]
    assert [one.severity for one in judged("1.33", "1.34", *objects).findings] == severities


@pytest.mark.parametrize(
    ("kubelet", "start", "end", "releases"),
    [
        ("v1.22.1", "1.24", "1.25", ["1.25"]),
        ("v1.23.1", "1.24", "1.25", []),
        ("v1.30.2-eks-1", "1.32", "1.35", ["1.34"]),
        ("v1.20.0", "1.24", "1.25", [None]),
        ("v1.29.0", "1.29", "1.34", []),
    ],
)
def test_skew(kubelet, start, end, releases):
    node = stored(thing("v1", "Node", "a", status={"nodeInfo": {"kubeletVersion": kubelet}}))
    assert [one.release for one in judged(start, end, node).findings] == releases


@pytest.mark.parametrize(("versions", "count"), [(["v1"], 0), (["v1beta1", "v1"], 1)])
def test_stored_versions(versions, count):
    content = {"spec": {"versions": [{"name": "v1", "storage": True}]}, "status": {"storedVersions": versions}}
    crd = stored(thing("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a", **content))
    assert brief(judged("1.33", "1.34", crd)) == [("warning", None, "stored-version")] * count


POLICIES = Resource("policy/v1beta1", "PodSecurityPolicy", "podsecuritypolicies", False)


@pytest.mark.parametrize(
    ("verb", "scope", "later", "severities"),
    [("WATCH", "cluster", 9, []), ("GET", "resource", 5, ["warning"]), ("GET", "resource", 6, ["blocker"])],
)
def test_a_client_is_told_from_the_control_plane_and_from_a_past_one(verb, scope, later, severities):
    labels = 'group="policy",version="v1beta1",resource="podsecuritypolicies"'

    def page(count):
        deprecated = f'apiserver_requested_deprecated_apis{{{labels},removed_release="1.25"}} 1\n'
        return f'{deprecated}apiserver_request_total{{{labels},verb="{verb}",scope="{scope}"}} {count}\n'

    newest = {("policy", "podsecuritypolicies"): POLICIES}
    found = usage.callers(page(5), page(later), newest, route("1.24", "1.25"), bundled_breaking())
    assert [one.severity for one in found] == severities


@pytest.mark.parametrize(("count", "kinds"), [(0, []), (2, ["Finding"]), (-1, ["NotChecked"])])
def test_policies_are_counted_and_never_listed(count, kinds):
    page = f'apiserver_storage_objects{{resource="podsecuritypolicies.policy"}} {count}\n'
    found = usage.stored_unread(page, [POLICIES], route("1.24", "1.25"), bundled_breaking())
    assert [type(one).__name__ for one in found] == kinds


def test_a_secret_loses_its_data_and_keeps_its_faults():
    encoded = base64.b64encode(b"hunter2").decode()
    secret = thing("v1", "Secret", "a", data={"a": encoded, "b": "hunter2!"}, stringData={"c": "hunter2", "d": 2222})
    secret["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(secret)}
    body = without_data(Manifest("a", 1, secret)).body
    assert (body["data"], body["stringData"]) == ({"a": "e30=", "b": "!"}, {"c": "{}", "d": 0})
    assert body["metadata"]["annotations"] == {}


def test_an_ignored_finding_leaves_the_verdict_and_a_stale_entry_is_named(tmp_path):
    (path := tmp_path / "i.yaml").write_text("- {behaviour: storage/*, reason: soon}\n- {source: skew, reason: old}\n")
    result = judged("1.32", "1.33", files=["git-repo.yaml"], ignores=[path])
    assert (result.verdict, result.findings, result.ignored[0].reason) == ("attention", [], "soon")
    assert [line.partition(": ")[0] for line in result.stale_ignores] == [f"{path}:2"]


@pytest.mark.parametrize(
    "text", ["- {object: a}", "- {reason: all}", "- {reason: a, objet: b}", "reason: a", "- [", "- a", "text"]
)
def test_a_bad_ignore_file_is_named(tmp_path, text):
    (tmp_path / "i.yaml").write_text(text)
    with pytest.raises(InputError, match=r"i\.yaml"):
        Ignores([tmp_path / "i.yaml"])


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["1.33", "1.34"], "name the manifests"),
        (["existing", "1.34", "--rehearse"], "to rehearse"),
        (["1.34", "1.33", INPUTS / "git-repo.yaml"], "downgrade"),
        (["1.33", "1.34", Path("missing.yaml")], "Check the path"),
        (["existing", "1.34"], "no kubeconfig"),
    ],
)
def test_bad_input(arguments, says, capsys, empty_cache):
    assert main(["assess", *map(str, arguments)]) == 2
    assert says in capsys.readouterr().err


KEYS = "spec status metadata template containers selector labels replicas webhooks rules clientConfig service"
KEYS += " data versions annotations managedFields ownerReferences uid matchLabels minAvailable command conditions"
ANYTHING = st.recursive(
    st.none() | st.integers(0, 2) | st.just("a"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=20,
)
KINDS = "Pod Job Deployment PodDisruptionBudget Service Secret ConfigMap Node MutatingWebhookConfiguration"


@given(st.lists(st.tuples(st.sampled_from(KINDS.split()), ANYTHING, ANYTHING, st.booleans()), max_size=4))
def test_no_shape_of_an_object_crashes_it(parts):
    objects = [
        thing("v1", kind, "a", spec=one, webhooks=one, status=other, data=other) for kind, one, other, _ in parts
    ]
    objects = [stored(body) if part[3] else body for body, part in zip(objects, parts, strict=True)]
    assert judged("1.24", "1.25", *objects).objects == len(objects)
