import json

import pytest

from .controllers import NO_CLUSTER, SCHEDULER, command, no_plain_port
from .kubeadm import PROGRAMS_ONLY


def messages_in(stream):
    return [json.loads(line)["msg"] for line in stream.splitlines() if line.startswith('{"')]


@pytest.mark.behaviour(
    "components/json-logs-on-stderr",
    default="1.23",
    docs=["https://kubernetes.io/docs/concepts/cluster-administration/system-logs/", "https://kep.k8s.io/1602"],
    breaking=True,
    remedy="Collect standard error from components with --logging-format=json.",
    seconds=2,
    **PROGRAMS_ONLY,
)
def test_json_logs_on_stderr(cluster, observed, tmp_path):
    """With --logging-format=json, a component MUST write its log to standard error, and nothing to standard output.

    The scheduler is asked, as it logs and ends once it has written its configuration.
    """
    flags = {"logging-format": "json", "write-config-to": tmp_path / "written.yaml", "secure-port": "0"}
    done = cluster.run(*command(SCHEDULER, flags | NO_CLUSTER | no_plain_port(cluster)))
    if "unknown flag: --logging-format" in done.stdout + done.stderr:
        return observed.absent("it has no JSON format")
    assert done.ok, done
    if any("Wrote configuration" in message for message in messages_in(done.stdout)):
        assert not messages_in(done.stderr), done
        return observed.absent("the lines are on standard output")
    assert any("Wrote configuration" in message for message in messages_in(done.stderr)) and not done.stdout, done
    return observed.present()
