import json
from pathlib import Path

import pytest

from kubematrix.backends.existing.connection import ContextApi
from kubematrix.backends.existing.kubeconfig import read_context
from kubematrix.cli import main, upgrade
from kubematrix.client import streams
from kubematrix.client.reply import dig
from kubematrix.client.waiting import poll
from tests.support.objects import INPUTS
from tests.support.product import kubematrix, needs_node

pytestmark = [pytest.mark.real, needs_node]
SHOP = Path(__file__).with_name("shop.yaml")
CORE = "/api/v1/namespaces/shop"


def disturb(api):
    def patch(path, spec):
        api.request("PATCH", path, {"spec": spec}, content_type="application/merge-patch+json").require()

    api.request("DELETE", f"{CORE}/configmaps/settings").require()
    patch("/apis/apps/v1/namespaces/shop/deployments/web", {"template": {"metadata": {"labels": {"new": "yes"}}}})
    patch(f"{CORE}/services/web", {"selector": {"app": "none"}})
    streams.execute(api, f"{CORE}/pods/cache", ["sh", "-c", "(sleep 2; kill 1) >/dev/null 2>&1 &"], None, 60)
    restarts = "status.containerStatuses[0].restartCount"
    poll("a restart", lambda: dig(api.get(f"{CORE}/pods/cache").body, restarts), seconds=120)


def test_a_disturbance_is_reported_and_our_own_drain_is_not(cache, monkeypatch, capsys):
    said = []

    def between_steps(line):
        said.append(line)
        if line.startswith("upgrading the control plane"):
            disturb(ContextApi(read_context([Path(said[0].partition("KUBECONFIG=")[2])])))

    monkeypatch.setattr(upgrade, "tell", between_steps)
    status = main(["upgrade", "1.32", "1.33", str(SHOP), "--stand-in-images", "--json"])
    output = capsys.readouterr()
    print(output.out)  # for a failure's report
    assert status == 1, output.err
    report = json.loads(output.out)
    control_plane, *nodes = report["steps"]
    assert {(finding["kind"], finding["object"]) for finding in control_plane["findings"]} == {
        ("lost", "ConfigMap shop/settings"),
        ("lost", "Endpoints shop/stray"),
        ("rolled", "Deployment shop/web"),
        ("changed", "Deployment shop/web"),
        ("changed", "Service shop/web"),
        ("restarted", "Pod shop/cache"),
        ("warning", "Endpoints shop/elsewhere"),
        ("requests-lost", "Service shop/web"),
    }
    probe, web = control_plane["requests"]
    assert probe["sent"] > probe["failed"] == 0 and web["failed"] > 0
    assert [step["part"] for step in nodes] == ["node-1", "node-2"]
    assert {(one["kind"], one["object"]) for step in nodes for one in step["findings"]} == {
        ("requests-lost", "Service shop/web")
    }
    assert any("shop/cache" in step["drained"] for step in nodes)
    assert report["stand_in_images"] == ["registry.example.test/cache:1", "registry.example.test/web:1"]
    assert report["notes"] == ["Pod shop/cache has no controller. A real drain deletes it for good; we made it again."]


def test_a_quiet_upgrade_of_the_bundled_workloads(tmp_path, cache):
    done = kubematrix("upgrade", "1.34.0", "1.34.3", "--nodes", "1", "--no-drain", cwd=tmp_path)
    assert done.status == 0 and "Quiet: nothing was lost, rolled or restarted." in done.stdout, done


def test_a_blocked_drain_with_a_missing_secret_and_an_exported_job(tmp_path, cache):
    files = [INPUTS / name for name in ("blocking-budget.yaml", "operator-secret.yaml", "exported-job.yaml")]
    done = kubematrix("upgrade", "1.33", "1.34", *files, cwd=tmp_path)
    assert done.status == 1, done
    assert "A placeholder stood in for Secret default/gate-tls" in done.stdout
    assert done.stdout.endswith("A real drain would never end, because of the budget lone.\n")


def test_the_users_own_volume_is_kept_and_its_event_shown(tmp_path, cache):
    options = ["--nodes=1", "--no-drain", "--wait-timeout=25"]
    done = kubematrix("upgrade", "1.33", "1.34", INPUTS / "own-volume.yaml", *options, cwd=tmp_path)
    assert done.status == 2 and "hostPath type check failed" in done.stderr, done


def test_images_that_cannot_be_pulled_are_refused(tmp_path, cache):
    done = kubematrix("upgrade", "1.33", "1.34", SHOP, cwd=tmp_path)
    assert done.status == 2 and "registry.example.test/web:1. Add --stand-in-images" in done.stderr, done
