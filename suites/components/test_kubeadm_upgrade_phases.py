import pytest

from .kubeadm import DOCS, NO_TOOLS, run_in
from .kubeadm_cluster import OWN_CONTROL_PLANE, initialised

APPS = "/apis/apps/v1/namespaces/kube-system"
PROXY, DNS = f"{APPS}/daemonsets/kube-proxy", f"{APPS}/deployments/coredns"


@pytest.mark.behaviour(
    "components/kubeadm-upgrade-phases",
    default="1.32",
    docs=f"{DOCS}kubeadm-upgrade-phase/",
    breaking=True,
    remedy="Where init skipped addon/kube-proxy or addon/coredns, skip it in upgrade apply and upgrade node too.",
    **OWN_CONTROL_PLANE,
)
def test_kubeadm_upgrade_phases(cluster, observed, tmp_path):
    """`kubeadm upgrade apply` MUST leave kube-proxy alone if its phase is skipped, and still upgrade CoreDNS.

    The upgrade is to the release itself, and replaces no static pod. The add-ons get other images before it.
    """
    asked = cluster.run("kubeadm", "upgrade", "apply", "--skip-phases=addon", "--help", env=NO_TOOLS)
    if "unknown flag: --skip-phases" in asked.stderr:
        return observed.absent("it has no --skip-phases")

    with initialised(cluster, tmp_path) as (_, api):

        def images():
            return [
                api.get(path).require()["spec"]["template"]["spec"]["containers"][0]["image"] for path in (PROXY, DNS)
            ]

        def upgrade(*skipped):
            phases = ",".join(["preflight", "control-plane", *skipped])
            done = run_in(cluster, tmp_path, "upgrade", "apply", f"v{cluster.version}", "-y", f"--skip-phases={phases}")
            assert done.ok, done
            return images()

        new = images()
        old = [f"registry.example/{image.rpartition('/')[2]}" for image in new]
        for path, image in zip((PROXY, DNS), old, strict=True):
            patch = [{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": image}]
            api.request("PATCH", path, patch, content_type="application/json-patch+json").require()
        assert upgrade("addon/kube-proxy") == [old[0], new[1]]
        assert upgrade() == new
    return observed.present()
