import json

import pytest

from tests.support.objects import INPUTS
from tests.support.product import kubematrix

pytestmark = pytest.mark.real


def test_a_chart_is_rendered_for_their_cluster_and_not_installed(theirs, tmp_path):
    env = {"KUBECONFIG": str(theirs.kubeconfig)}
    done = kubematrix("check", INPUTS / "chart", "--k8s-backend=existing", "--json", cwd=tmp_path, env=env)
    assert done.status == 1, done
    assert {(one["api_version"], one["kind"]): one["verdict"] for one in json.loads(done.stdout)["objects"]} == {
        ("apiextensions.k8s.io/v1", "CustomResourceDefinition"): "accepted",
        ("policy/v1", "PodDisruptionBudget"): "accepted",
        ("batch/v1beta1", "CronJob"): "not-served",
    }
    assert theirs.api.get("/api/v1/namespaces/default/configmaps/kubematrix-chart").status == 404
    assert theirs.api.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").body["items"] == []
