"""What assess concludes without a server: on a route of which no release can be had."""

import base64
import json
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.assess import live, usage
from kubematrix.assess.answers import from_answers
from kubematrix.assess.inventory import Inventory
from kubematrix.assess.live import LiveCluster
from kubematrix.assess.rehearsed import from_rehearsal
from kubematrix.assess.results import NotChecked
from kubematrix.assess.route import plan
from kubematrix.assess.runner import Servers, assess, conclude
from kubematrix.assess.secrets import without_data
from kubematrix.assess.webhooks import deadlocks
from kubematrix.catalogue.breaking import bundled_breaking
from kubematrix.check.entries import Judged
from kubematrix.check.ignores import Ignores
from kubematrix.check.results import Finding as Fault
from kubematrix.cli import main
from kubematrix.client.discovery import Resource
from kubematrix.client.reply import Reply
from kubematrix.manifests import Manifest, Reading, read
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Version
from kubematrix.upgrade import findings as rehearsal
from tests.support.objects import INPUTS, budget, service, thing, webhook, workload
from tests.support.product import KUBEMATRIX, run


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


def owned(body, kind, uid, **metadata):
    owner = {"apiVersion": "v1" if kind == "Node" else "apps/v1", "kind": kind, "uid": uid, "controller": True}
    return stored(body, ownerReferences=[owner], **metadata)


def running(command):
    return thing("v1", "Pod", "a", spec={"containers": [{"command": command}]})


@pytest.mark.parametrize(
    ("command", "count"),
    [
        (["/go-runner", "--log-file=a", "/usr/local/bin/kube-apiserver", "--insecure-port=0"], 1),
        (["/bin/sh", "-c", "mkfifo a; exec kube-apiserver --v=2 \\\n --insecure-port='0' 2>&1"], 1),
        (["/bin/sh", "-c", "kube-apiserver --v=2 | relay --insecure-port=0"], 0),
    ],
)
def test_flags_are_found_behind_a_wrapper(command, count):
    result = judged("1.23", "1.24", owned(running(command), "Node", "n"))
    assert brief(result) == [("blocker", "1.24", "flags")] * count


def test_a_containers_own_kubectl_is_not_upgraded_with_the_cluster():
    result = judged("1.27", "1.28", running(["kubectl", "version", "--short"]))
    assert brief(result) == [("warning", "1.28", "flags")]


@pytest.mark.parametrize(("name", "count"), [("kubelet-config-1.23", 1), ("kubelet-config-1.21", 0)])
def test_the_kubelets_settings_of_an_earlier_minor_are_not_in_use(name, count):
    text = "{apiVersion: kubelet.config.k8s.io/v1, kind: KubeletConfiguration, featureGates: {TTLAfterFinished: true}}"
    assert len(judged("1.23", "1.25", stored(thing("v1", "ConfigMap", name, data={"kubelet": text}))).findings) == count


def test_pods_answer_for_a_workload_that_the_dump_lacks():
    deployment = workload("a", pod={"volumes": [{"name": "a", "gitRepo": {"repository": "a"}}]})
    pod = deployment["spec"]["template"]["spec"]
    pods = [owned(thing("v1", "Pod", name, spec=pod), "ReplicaSet", "r") for name in "ab"]
    replicas = owned(deployment | {"kind": "ReplicaSet"}, "Deployment", "d")
    replicas["metadata"]["uid"] = "r"
    for above, kind in (
        ([], "Pod"),
        ([replicas], "ReplicaSet"),
        ([replicas, stored(deployment, uid="d")], "Deployment"),
    ):
        assert [one.object.kind for one in judged("1.32", "1.33", *pods, *above).findings] == [kind]


def test_a_volume_that_kubernetes_provisioned_is_assessed():
    volume = thing("v1", "PersistentVolume", "a", spec={"cephfs": {"monitors": ["a"]}})
    volume = stored(volume, managedFields=[{"manager": "kube-controller-manager", "apiVersion": "v1"}])
    assert brief(judged("1.30", "1.31", volume)) == [("blocker", "1.31", "live-object")]


@pytest.mark.parametrize(
    ("phase", "expected", "desired", "severities"),
    [
        ("Running", 1, 1, ["blocker"]),
        ("Running", 0, 0, ["blocker"]),
        ("Pending", 1, 1, ["warning"]),
        ("Pending", 2, 1, []),
    ],
)
def test_a_live_budget_that_allows_nothing(phase, expected, desired, severities):
    pod = stored(thing("v1", "Pod", "a", spec={"nodeName": "n"}, status={"phase": phase}), labels={"app": "a"})
    status = {"expectedPods": expected, "desiredHealthy": desired, "disruptionsAllowed": 0}
    result = judged("1.33", "1.34", pod, stored(budget("a") | {"status": status}))
    assert [one.severity for one in result.findings] == severities


def test_a_budget_counts_the_later_form_of_a_workload_and_cannot_count_bare_pods():
    forms = [workload("a", replicas=count) for count in (3, 1)]
    bare = thing("v1", "Pod", "b")
    bare["metadata"]["labels"] = {"app": "b"}
    result = judged("1.33", "1.34", *forms, budget("a", minAvailable=1), bare, budget("b", maxUnavailable=1))
    assert [(one.severity, one.object.name) for one in result.findings] == [("blocker", "a"), ("blocker", "b")]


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


@pytest.mark.parametrize(("settings", "severities"), [({}, ["warning"]), ({"namespaceSelector": EXEMPT}, [])])
@pytest.mark.parametrize("form", [stored, dict])
def test_a_webhook_without_its_server_and_namespaces(form, settings, severities):
    result = judged("1.33", "1.34", form(webhook("a", "hooks", **settings)))
    assert [one.severity for one in result.findings] == severities


@pytest.mark.parametrize(
    ("resource", "blocks"), [("pods/eviction", True), ("pods/binding", True), ("pods/exec", False)]
)
def test_a_dead_webhook_on_a_step_of_the_drain(resource, blocks):
    inventory = Inventory("default")
    inventory.add_all(
        Manifest("", 0, stored(one)) for one in (webhook("a", "hooks", resource), thing("v1", "Pod", "a"))
    )
    assert [one.severity for one in deadlocks(inventory, sees_all=True)] == ["blocker"] * blocks


@pytest.mark.parametrize(
    ("kubelet", "start", "end", "releases"),
    [
        ("v1.22.1", "1.24", "1.25", ["1.25"]),
        ("v1.23.1", "1.24", "1.25", []),
        ("v1.30.2-eks-1", "1.32", "1.35", ["1.34"]),
        ("v1.20.0", "1.24", "1.25", [None]),
        ("v1.29.0", "1.29", "1.32", []),
        ("v1.29.0", "1.29", "1.34", ["1.33"]),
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


def test_a_crd_that_drops_a_stored_version_blocks():
    crd = thing(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition", "a", spec={"versions": [{"name": "v2", "storage": True}]}
    )
    live = stored(crd | {"status": {"storedVersions": ["v1", "v2"]}})
    assert brief(judged("1.33", "1.34", live, crd)) == [("blocker", None, "stored-version")]


def answered(body, start, end):
    """The findings, and what is not checked, if the two servers find these faults."""
    manifest, versions = Manifest("a.yaml", 1, body), (Version(1, 24, 3), Version(1, 25, 3))
    before, after = (
        Judged(version, {manifest: [fault]}) for version, fault in zip(versions, (start, end), strict=True)
    )
    return list(from_answers(route("1.24", "1.25"), before, [after], bundled_breaking()))


@pytest.mark.parametrize(
    ("field", "severity"), [("spec.template.spec.hostAliases[0].ip", "blocker"), ("spec.strategy.type", "warning")]
)
def test_a_stored_template_that_is_newly_refused_stops_its_pods(field, severity):
    found = answered(stored(workload("a")), Fault("warned", 1, "x", "old"), Fault("rejected", 1, field, "Invalid"))
    assert [one.finding.severity for one in found] == [severity]


@pytest.mark.parametrize(
    ("runtime", "socket", "expected"),
    [
        ("docker://20.10.7", "/var/run/dockershim.sock", [("blocker", "1.24", "skew")]),
        ("docker://20.10.7", "", [("warning", "1.24", "skew")]),
        ("docker://20.10.7", "unix:///var/run/cri-dockerd.sock", []),
        ("containerd://1.5.13", "", [("blocker", "1.26", "skew")]),
        ("containerd://1.6.2", "", []),
    ],
)
def test_a_runtime_that_the_upgraded_kubelet_cannot_use(runtime, socket, expected):
    node = thing("v1", "Node", "a", status={"nodeInfo": {"containerRuntimeVersion": runtime}})
    node = stored(node, annotations={"kubeadm.alpha.kubernetes.io/cri-socket": socket})
    assert brief(judged("1.23", "1.26", node)) == expected


@pytest.mark.parametrize(("name", "count"), [("kubeadm-config", 0), ("my-installer", 1)])
def test_kubeadm_rewrites_its_own_stored_configuration(name, count):
    text = "{apiVersion: kubeadm.k8s.io/v1beta2, kind: ClusterConfiguration}"
    assert len(judged("1.21", "1.27", stored(thing("v1", "ConfigMap", name, data={"a": text}))).findings) == count


def test_a_static_pods_variables_are_its_settings():
    container = {"command": ["kube-apiserver"], "env": [{"name": "GODEBUG", "value": "x509ignoreCN=0"}]}
    pod = owned(thing("v1", "Pod", "a", spec={"containers": [container]}), "Node", "n")
    assert [one.behaviour for one in judged("1.22", "1.23", pod).findings] == ["auth/webhook-cn-escape-hatch-removed"]


def test_a_misspelt_field_is_wrong_already():
    dropped = Fault("dropped", 1, "spec.replcas", "unknown field, which the server drops")
    (found,) = answered(workload("a"), dropped, Fault("rejected", 1, "spec.replcas", "unknown field"))
    assert (found.finding.severity, found.finding.release) == ("blocker", None)


def test_a_stored_kind_that_our_servers_lack_is_not_checked():
    fault = Fault("not-served", 1, "apiVersion", "it is switched off")
    (found,) = answered(stored(thing("networking.k8s.io/v1alpha9", "Novelty", "a")), fault, fault)
    assert found == NotChecked("1 object of the kind Novelty", "it is switched off")


def test_a_skipped_file_with_objects_is_not_checked(tmp_path):
    (tmp_path / "web.manifest").write_text("# web\n---\napiVersion: v1\nkind: Pod")
    (tmp_path / "README.md").write_text("# Web\nApply this:\napiVersion: v1\nkind: Pod")
    result = judged("1.33", "1.34", files=[tmp_path])
    assert [one.what for one in result.not_checked[1:]] == [str(tmp_path / "web.manifest")]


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


@pytest.mark.parametrize(("start", "kinds"), [("1.21", []), ("1.22", ["EndpointSlice"])])
def test_the_watches_of_kubernetes_1_21_itself_are_no_clients(start, kinds):
    served = {
        "discovery.k8s.io/v1": "EndpointSlice",
        "networking.k8s.io/v1": "Ingress",
        "extensions/v1beta1": "Ingress",
    }
    plurals = {"EndpointSlice": "endpointslices", "Ingress": "ingresses"}
    pages = {
        f"/apis/{api}": {"resources": [{"name": plurals[kind], "kind": kind, "namespaced": True, "verbs": ["list"]}]}
        for api, kind in served.items()
    }
    pages["/apis"] = {"groups": [{"name": api.split("/")[0], "versions": [{"groupVersion": api}]} for api in served]}

    def get(path, **_):
        return Reply("GET", path, 200, {}, json.dumps(pages.get(path, {"resources": []})).encode())

    live = LiveCluster(Mock(**{"quiet.get": get}), Version.parse(start))
    assert (list(live.objects()), live.avoided) == ([], [])
    watch = 'verb="WATCH",scope="cluster"'
    page = "".join(
        f'apiserver_longrunning_gauge{{group="{group}",resource="{plural}",version="v1beta1",{watch}}} 1\n'
        for group, plural in (("discovery.k8s.io", "endpointslices"), ("extensions", "ingresses"))
    )
    found = usage.callers(page, page, live.newest, route(start, "1.25"), bundled_breaking())
    assert [one.object.kind for one in found] == kinds


@pytest.mark.parametrize(("count", "kinds"), [(0, []), (2, ["Finding"]), (-1, ["NotChecked"])])
def test_policies_are_counted_and_never_listed(count, kinds):
    page = f'apiserver_storage_objects{{resource="podsecuritypolicies.policy"}} {count}\n'
    found = usage.stored_unread(page, [POLICIES], route("1.24", "1.25"), bundled_breaking())
    assert [type(one).__name__ for one in found] == kinds


def test_a_secret_loses_its_data_and_keeps_its_faults():
    encoded = base64.b64encode(b"hunter2").decode()
    secret = thing("v1", "Secret", "a", data={"a": encoded, "b": "hunter2!"}, stringData={"c": "hunter2", "d": 2222})
    copies = ("kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original")
    secret["metadata"]["annotations"] = dict.fromkeys(copies, json.dumps(secret))
    body = without_data(Manifest("a", 1, secret)).body
    assert (body["data"], body["stringData"]) == ({"a": "e30=", "b": "!"}, {"c": "{}", "d": 0})
    assert body["metadata"]["annotations"] == {"kapp.k14s.io/original": "{}"}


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


@pytest.mark.parametrize("command", [["assess", "1.33", "1.34"], ["check", "--k8s-version=1.34"]])
@pytest.mark.parametrize("files", [1, 10])
def test_100_megabytes_under_a_cap_of_1_gigabyte_are_refused_in_one_line(tmp_path, command, files):
    text = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
    for number in range(files):
        (tmp_path / f"{number}.yaml").write_text(text * (10**8 // files // len(text)))
    done = run(
        ["sh", "-c", 'ulimit -v 1048576; "$@" .; status=$?; rm *.yaml; exit $status', "sh", *KUBEMATRIX, *command],
        tmp_path,
    )
    assert (done.status, done.stdout, done.stderr.count("\n")) == (2, "", 1), done
    assert "larger than the limit of 20 MiB" in done.stderr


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


def test_a_rehearsals_finding_is_told_once_at_its_first_release():
    blocked = rehearsal.Finding("drain-blocked", "Pod shop/web-1", "its budget needs 1")
    steps = [
        rehearsal.Step(part="node-1", old=old, new=new, findings=[blocked])
        for old, new in (("1.32.3", "1.33.4"), ("1.33.4", "1.34.3"))
    ]
    (found,) = from_rehearsal(rehearsal.Report(route=[], steps=steps))
    assert (found.severity, found.release, found.object.title) == ("blocker", "1.33", "Pod shop/web-1")


def test_requests_keep_to_their_rate_after_a_burst(monkeypatch):
    clock, api = SimpleNamespace(now=0.0), SimpleNamespace(quiet=SimpleNamespace())
    pretended = SimpleNamespace(monotonic=lambda: clock.now, sleep=lambda s: setattr(clock, "now", clock.now + s))
    monkeypatch.setattr(live, "time", pretended)
    live.LiveCluster(api, Version(1, 34))
    for _ in range(150):
        api.quiet.guard("GET", "/")
    assert clock.now == pytest.approx(4)
