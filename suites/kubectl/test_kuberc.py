import json

import pytest


@pytest.mark.behaviour(
    "kubectl/kuberc",
    default="1.34",
    needs=["binaries"],
    docs=["https://kubernetes.io/docs/reference/kubectl/kuberc/", "https://kep.k8s.io/3104"],
    seconds=3,
)
def test_kuberc(cluster, namespace, observed, tmp_path):
    """kubectl MUST take aliases and default options from ~/.kube/kuberc, unless KUBERC is "off".

    The version of kubectl decides, and the test runs the release's own. 1.33 reads an older format, and only with
    KUBECTL_KUBERC=true.
    """
    namespace.create("configmap.yaml", name="settings", data={"colour": "green"})
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube" / "kuberc").write_text(json.dumps(namespace.render("kuberc.yaml")))

    def alias_and_get(**env):
        return [
            cluster.run("kubectl", *words, "settings", "-n", namespace.name, env={"HOME": str(tmp_path), **env})
            for words in (["colour"], ["get", "configmap"])
        ]

    def ignored(alias, get):
        return 'unknown command "colour"' in alias.stderr and get.stdout.split()[:2] == ["NAME", "DATA"]

    alias, get = alias_and_get()
    if ignored(alias, get):
        return observed.absent("the alias is an unknown command, and get prints its usual table")

    assert alias.stdout == "green", alias
    assert get.stdout == "configmap/settings\n", get
    assert ignored(*alias_and_get(KUBERC="off")), "KUBERC=off left the file in force"
    return observed.present()
