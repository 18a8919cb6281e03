"""Has the release's scheduler read a configuration file."""

import json

GROUP, KIND = "kubescheduler.config.k8s.io", "KubeSchedulerConfiguration"
VERSIONS = ("v1", "v1beta3", "v1beta2", "v1beta1")


def load(cluster, folder, version, **settings):
    """The file, and the scheduler's complaint of it. It only writes back what it has read."""
    config = {"apiVersion": f"{GROUP}/{version}", "kind": KIND, **settings}
    (folder / "given.json").write_text(
        json.dumps(config | {"clientConnection": {"kubeconfig": str(cluster.kubeconfig)}})
    )
    (written := folder / "written.yaml").unlink(missing_ok=True)
    output = cluster.run(
        "kube-scheduler", f"--config={folder / 'given.json'}", f"--write-config-to={written}", "--secure-port=0"
    )
    assert output.ok == written.exists(), output
    return config, None if output.ok else output.stdout + output.stderr


def first_that_loads(cluster, folder, versions):
    for version in versions:
        config, complaint = load(cluster, folder, version)
        if not complaint:
            return config
        assert f'no kind "{KIND}" is registered' in complaint.replace("\\", ""), complaint
    return None
