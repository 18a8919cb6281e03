import json

import pytest


@pytest.mark.behaviour(
    "kubectl/kustomize-4",
    default="1.21",
    needs="binaries",
    breaking=True,
    remedy="Compare what the old and the new kubectl build from each kustomization before you apply it.",
    docs="https://kubernetes.io/docs/tasks/manage-kubernetes-objects/kustomization/",
)
def test_kustomize_4(cluster, observed, tmp_path):
    """`kubectl kustomize` MUST build an overlay that has a component, and a folder among its resources."""
    files = {
        "base/map.json": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}},
        "base/kustomization.yaml": {"resources": ["map.json"]},
        "part/kustomization.yaml": {
            "apiVersion": "kustomize.config.k8s.io/v1alpha1",
            "kind": "Component",
            "namePrefix": "shop-",
        },
        "overlay/kustomization.yaml": {"resources": ["../base"], "components": ["../part"]},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    base, overlay = (cluster.run("kubectl", "kustomize", tmp_path / folder) for folder in ("base", "overlay"))
    assert "name: settings" in base.stdout, base
    if 'unknown field "components"' in overlay.stderr:
        return observed.absent("it knows no components")
    assert "name: shop-settings" in overlay.stdout, overlay
    return observed.present()
