import re

import pytest

from kubematrix.parts.own_components import Exited
from kubematrix.parts.own_programs import Programs
from kubematrix.testing import Flags

from ..tables import row
from .controllers import MANAGER, NO_CLUSTER, SCHEDULER, command
from .kubeadm import PROGRAMS_ONLY


def removed(name, default, program, old, new):
    return row(
        f"components/{name}-http-port-removed",
        f"{program} MUST refuse to serve plain HTTP, and keep its metrics from an anonymous client over HTTPS.",
        default,
        program,
        affects=Flags(program, ("port",), r"[1-9]\d*"),
        remedy=f"Drop --port. Probe and scrape HTTPS on {new} in place of {old}, with a token that may read /metrics.",
        docs=f"https://kubernetes.io/docs/reference/command-line-tools-reference/{program}/",
        seconds=4,
        **PROGRAMS_ONLY,
    )


ROWS = [
    removed("controller-manager", "1.22", MANAGER, 10252, 10257),
    removed("scheduler", "1.23", SCHEDULER, 10251, 10259),
]


@pytest.mark.parametrize("program", ROWS)
def test_http_port_removed(cluster, observed, program):
    with Programs(cluster) as programs:
        port = programs.port()
        plain = NO_CLUSTER | {"port": str(port), "address": "127.0.0.1", "secure-port": "0"}
        programs.start_release(program, plain)
        try:
            programs.wait(f"{program} to serve or to end", lambda: programs.is_healthy(port, tls=False))
        except Exited as ended:
            assert re.search("unknown flag: --port|only zero is allowed", ended.log), ended.log
        else:
            assert "go_goroutines" in programs.get(port, "/metrics").text
            return observed.absent("it serves /healthz and /metrics with no TLS and no credentials")

    with Programs(cluster) as programs:
        port = programs.port()
        secure = NO_CLUSTER | {"secure-port": str(port), "bind-address": "127.0.0.1"}
        programs.start_release(program, secure)
        programs.wait(f"{program} to serve", lambda: programs.is_healthy(port))
        assert programs.get(port, "/metrics", tls=True).status in (401, 403)
    observed.affected(command(program, plain), control=command(program, {"port": "0"}))
    return observed.present()
