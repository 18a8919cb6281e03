import pytest


@pytest.mark.behaviour("kubectl/kuberc-command", default="1.36", needs="binaries", docs="https://kep.k8s.io/3104")
def test_kuberc_command(cluster, namespace, observed, tmp_path):
    """`kubectl kuberc set` MUST store a default that `kuberc view` shows, and that later commands obey."""

    def kubectl(*words):
        return cluster.run("kubectl", *words, env={"HOME": str(tmp_path)})

    get = "get", "configmap/a", f"--namespace={namespace.name}"
    namespace.create("configmap.yaml", name="a", data={})
    assert kubectl(*get).stdout.startswith("NAME")
    stored = kubectl("kuberc", "set", "--section=defaults", "--command=get", "--option=output=name")
    if 'unknown command "kuberc"' in stored.stderr:
        return observed.absent("there is no such command")
    assert stored.ok, stored
    assert "default: name" in kubectl("kuberc", "view").stdout
    assert kubectl(*get).stdout == "configmap/a\n"
    return observed.present()
