from functools import partial
from unittest.mock import Mock

import pytest

from kubematrix.binaries.images import WORKLOAD_IMAGE, write_archive
from kubematrix.cli import main
from kubematrix.client.reply import Reply
from kubematrix.manifests import Manifest
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.versions import Version
from kubematrix.upgrade import images, route, workloads
from tests.support.objects import thing

RELEASES = [Version.parse(text) for text in ("1.25.3", "1.29.4", "1.32.2", "1.32.3", "1.33.4", "1.34.0", "1.34.3")]


def way(start, end):
    def resolve(wanted):
        if not (found := [release for release in RELEASES if wanted.covers(release)]):
            raise Unavailable(f"Kubernetes {wanted} is unavailable")
        return found[-1]

    return [str(release) for release in route(Version.parse(start), Version.parse(end), resolve)]


def test_the_route_takes_a_minor_at_a_time():
    assert way("1.32.2", "1.34.0") == ["1.32.2", "1.33.4", "1.34.0"]
    assert way("1.34.0", "1.34") == ["1.34.0", "1.34.3"]
    with pytest.raises(Unavailable, match=r"leads through 1\.26"):
        way("1.25", "1.29")
    for start, end, complaint in [
        ("1.34", "1.28", "downgrade"),
        ("1.34", "1.34.0", "downgrade"),
        ("1.33", "1.33", "both"),
    ]:
        with pytest.raises(InputError, match=complaint):
            way(start, end)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--k8s-backend", "kind"], "only the native back end"),
        (["--nodes", "1"], "or 1 with --no-drain"),
        (["missing.yaml"], "missing.yaml"),
        (["."], "there is no Kubernetes object"),
    ],
)
def test_bad_input(empty_cache, tmp_path, monkeypatch, capsys, arguments, complaint):
    monkeypatch.chdir(tmp_path)
    assert main(["upgrade", "1.33", "1.34", *arguments]) == 2
    assert complaint in capsys.readouterr().err


def test_only_images_that_are_not_loaded_get_a_stand_in(tmp_path):
    write_archive(tmp_path / "images.tar", ["docker.io/library/shop:latest"], [], {})
    spec = {
        "securityContext": {"runAsNonRoot": True},
        "initContainers": [{"image": "migrate:1"}, {"image": "mesh:1", "restartPolicy": "Always"}],
        "containers": [{"image": "shop"}, {"image": "cache:7", "ports": [{"containerPort": 6379}], "args": ["x"]}],
    }
    replaced = images.fit({"apiVersion": "v1", "kind": "Pod", "spec": spec}, images.images_in(tmp_path / "images.tar"))
    assert replaced == {"migrate:1", "mesh:1", "cache:7"}
    (task, sidecar), (loaded, cache) = spec["initContainers"], spec["containers"]
    assert loaded == {"image": "shop", "imagePullPolicy": "IfNotPresent"}
    assert task["command"][-1].endswith("true") and "sleep" in sidecar["command"][-1]
    assert cache["image"] == WORKLOAD_IMAGE and "httpd -p 6379" in cache["command"][-1] and "args" not in cache
    assert cache["securityContext"]["runAsUser"] > 0


def test_an_export_is_freed_from_its_old_cluster():
    def exported(api_version, kind, name, owner=None, **spec):
        body = thing(api_version, kind, name, "default", spec=spec)
        body["metadata"] |= {"uid": name, "ownerReferences": [{"uid": owner, "controller": True}] if owner else []}
        return Manifest("all.yaml", 1, body)

    export = [
        exported("apps/v1", "Deployment", "web"),
        exported("apps/v1", "ReplicaSet", "web-1", "web"),
        exported("v1", "Pod", "web-1-a", "web-1"),
        exported("v1", "Pod", "stray", "not-exported", nodeName="theirs"),
        exported("v1", "Service", "kubernetes"),
        exported("v1", "Service", "front", clusterIP="172.20.0.9", clusterIPs=["172.20.0.9"]),
        exported("v1", "Service", "peers", clusterIP="None"),
        exported("v1", "PersistentVolumeClaim", "lost", volumeName="not-exported"),
        exported("v1", "PersistentVolumeClaim", "kept", volumeName="disk"),
        exported("v1", "PersistentVolume", "disk", claimRef={"name": "kept", "uid": "kept"}),
    ]
    assert {item.name: item.body["spec"] for item in workloads.from_manifests(export, [], False).items} == {
        **{name: {} for name in ("web", "stray", "front", "lost")},
        "peers": {"clusterIP": "None"},
        "kept": {"volumeName": "disk"},
        "disk": {"claimRef": {"name": "kept"}},
    }


def test_a_file_that_is_no_image_archive(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(InputError, match="not an image archive"):
        images.images_in(tmp_path / "notes.txt")


def test_an_object_that_no_server_stores_is_refused():
    def answer(method, path, *_, **__):
        served = b'{"resources": [{"kind": "TokenReview", "name": "tokenreviews", "namespaced": false}]}'
        return Reply(method, path, 200, {}, served if method == "GET" else b'{"metadata": {}}')

    api = Mock(request=answer, **{"quiet.get": partial(answer, "GET")})
    review = workloads.Item("a.yaml:1", {"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview"})
    with pytest.raises(InputError, match="a TokenReview is not stored"):
        workloads.apply(api, [review])
