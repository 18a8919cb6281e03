import pytest

from kubematrix.testing import dig

from ..pods.containers import container, has_run, is_held, status_of, wait_pod

POD = "expanding"
# By container: the annotation of the same name, from which its folder is expanded.
FOLDERS = {"good": "north", "absolute": "/tmp", "climbing": "up/../.."}
BAD = ("absolute", "climbing")
SCRIPT = 'echo "$FOLDER" > /part/mark; trap exit TERM; until [ -e /part/stop ]; do sleep 0.5; done'
MARKS = f"/whole/north/{POD}/mark:north\n/whole/south/{POD}/mark:south\n"


@pytest.mark.behaviour(
    "core/sub-path-expr",
    needs="node",
    uses=("volumes", "kubelet-api"),
    docs="https://kubernetes.io/docs/concepts/storage/volumes/#using-subpath-expanded-environment",
    seconds=10,
)
def test_sub_path_expr(namespace, observed):
    """A subPathExpr MUST mount the expanded folder, and hold its container back if that is absolute or has "..".

    The container starts once the annotation behind the value is corrected. A pod whose value has turned bad since its
    start can be deleted.
    """

    def writer(name):
        paths = {"FOLDER": f"metadata.annotations['{name}']", "POD": "metadata.name"}
        env = [{"name": own, "valueFrom": {"fieldRef": {"fieldPath": path}}} for own, path in paths.items()]
        part = {"name": "data", "mountPath": "/part", "subPathExpr": "$(FOLDER)/$(POD)"}
        return container(namespace, name, SCRIPT, env=env, volumeMounts=[part, {"name": "data", "mountPath": "/whole"}])

    def wait_for(running, held, what):
        def settled(pod):
            started = [name for name in held if has_run(status_of(pod, name))]
            assert not started, f"a bad folder should keep a container from starting, but {started} started"
            are_held = all(is_held(status_of(pod, name), FOLDERS[name]) for name in held)
            return are_held and dig(status_of(pod, running), "state.running")

        wait_pod(namespace, POD, settled, what)

    spec = {"volumes": [{"name": "data", "emptyDir": {}}], "restartPolicy": "Always"}
    manifest = namespace.pod(POD, containers=[*map(writer, FOLDERS)], **spec)
    manifest["metadata"]["annotations"] = FOLDERS
    namespace.create(manifest)
    wait_for("good", BAD, "to run one container, and hold two back for their folders")

    namespace.patch("Pod", POD, {"metadata": {"annotations": {"absolute": "south", "good": "/turned-bad"}}})
    wait_for("absolute", ["climbing"], "to run the container whose folder was corrected")
    namespace.until(
        f"the containers' writes to land as {MARKS!r}",
        lambda: namespace.exec(POD, "grep -r '' /whole | sort", container="absolute").stdout,
        lambda marks: marks == MARKS,
        seconds=45,
    )

    namespace.exec(POD, ["touch", f"/whole/north/{POD}/stop"], container="absolute")
    wait_pod(
        namespace,
        POD,
        lambda pod: is_held(status_of(pod, "good"), "/turned-bad"),
        "to hold back the restart of the container whose folder has turned bad",
    )
    namespace.delete("Pod", POD)
    namespace.wait_gone("Pod", POD, seconds=60)
    return observed.present()
