import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.backends.kind import config
from kubematrix.backends.kind.cluster import container_logs, crashing_on
from kubematrix.model.errors import Unavailable
from kubematrix.model.spec import Setup, Spec


def patches(spec, kind, tmp_path):
    written = yaml.safe_load(config.write(spec, "image", tmp_path).read_bytes())
    return [patch for patch in map(json.loads, written["kubeadmConfigPatches"]) if patch.pop("kind") == kind]


@pytest.mark.parametrize(("nodes", "workers"), [(0, 0), (1, 0), (3, 2)])
def test_the_control_plane_is_one_of_the_nodes(nodes, workers, tmp_path):
    spec = Spec(release="1.34.3", nodes=nodes)
    roles = [node["role"] for node in config.cluster(spec, "image", tmp_path)["nodes"]]
    assert roles == ["control-plane", *["worker"] * workers]
    # kind fails if the taint that it removes from a lone node is not there.
    assert ("taints" in patches(spec, "InitConfiguration", tmp_path)[0]["nodeRegistration"]) == bool(workers)


def test_a_tests_flag_wins_over_ours(tmp_path):
    spec = Spec(release="1.34.3", setup=Setup(flags={"scheduler": {"leader-elect": "true", "config": "{files}/s"}}))
    [patch] = patches(spec, "ClusterConfiguration", tmp_path)
    assert patch["scheduler"]["extraArgs"].items() >= {"leader-elect": "true", "config": "/kubematrix/files/s"}.items()
    assert patch["controllerManager"]["extraArgs"]["leader-elect"] == "false"


def test_a_kubelet_field_replaces_kinds_own(tmp_path):
    spec = Spec(release="1.34.3", setup=Setup(kubelet_config={"evictionHard": {"memory.available": "1Mi"}}))
    values = [patch["evictionHard"] for patch in patches(spec, "KubeletConfiguration", tmp_path)]
    assert values == [None, {"memory.available": "1Mi"}]


@pytest.mark.parametrize(("release", "value"), [("1.34.3", "unset"), ("1.35.0", False), ("1.40.0", False)])
def test_a_new_kubelet_is_allowed_cgroup_v1(release, value, tmp_path):
    assert patches(Spec(release=release), "KubeletConfiguration", tmp_path)[-1].get("failCgroupV1", "unset") == value


def test_every_mount_exists_and_files_are_written_as_given(tmp_path):
    written = config.write(Spec(release="1.34.3", setup=Setup(files={"a b": "é\r\n"})), "image", tmp_path)
    for mount in json.loads(written.read_bytes())["nodes"][0]["extraMounts"]:
        assert (tmp_path / mount["hostPath"]).exists()
    assert (tmp_path / "node/files/a b").read_bytes() == "é\r\n".encode()


@given(st.text())
def test_a_kubelet_variable_cant_add_a_line_to_its_unit(value):
    files = config.mounted_files(Spec(release="1.34.3", setup=Setup(env={"kubelet": {"A": value}})))
    *_, line, _ = lines = files["kubelet.conf"].split("\n")
    assert len(lines) == 5
    assert json.loads(line.removeprefix("Environment=").replace("%%", "%")) == f"A={value}"


@pytest.mark.parametrize(
    "spec",
    [Spec(release="1.34.3", node_release="1.33.4"), Spec(release="1.22.4", setup=Setup(env={"apiserver": {"A": "b"}}))],
)
def test_what_kind_cant_make_is_refused(spec):
    with pytest.raises(Unavailable, match="Use --k8s-backend native"):
        config.check(spec)


def test_logs_are_split_by_container_across_restarts():
    tails = (
        "==> /var/log/pods/kube-system_kube-apiserver-n_1/kube-apiserver/0.log <==\n2026-01-01T00:00:00Z stderr F one\n"
        "==> /var/log/pods/kube-system_kube-apiserver-n_1/kube-apiserver/1.log <==\n2026-01-01T00:00:01Z stdout F two\n"
        "==> /var/log/pods/kube-system_kube-proxy-x_2/kube-proxy/0.log <==\n2026-01-01T00:00:02Z stderr F three\n"
    )
    assert container_logs("n", tails) == {"apiserver": "one\ntwo\n", "proxy-n": "three\n"}


def test_a_few_restarts_are_not_yet_a_crash():
    logs = "/var/log/pods/kube-system_a/etcd/2.log\n/var/log/pods/kube-system_b/kube-scheduler/3.log\n"
    assert crashing_on("n", f"NRestarts=2\n{logs}") == ["scheduler"]
    assert crashing_on("n", "NRestarts=15\n") == ["kubelet-n"]
