import pytest

from kubematrix.testing import scaled

from .containers import container

NOTE = "/cgi-bin/note"
# It takes a second over a preStop hook, so a SIGTERM that didn't wait for the hook would be logged first.
WITNESS = f"""mkdir /tmp/cgi-bin
cat > /tmp{NOTE} <<'END'
#!/bin/sh
case $PATH_INFO in *preStop) sleep 1; esac
echo "${{PATH_INFO#/}}" >&2
printf 'Content-Type: text/plain\\r\\n\\r\\n'
END
chmod +x /tmp{NOTE}
httpd -f -p 8080 -h /tmp &
until [ -e /tmp/leave ]; do sleep 1; done"""


def tells(what):
    return f"wget -qO- http://127.0.0.1:8080{NOTE}/{what}"


HANDLERS = {
    "exec": lambda what: {"exec": {"command": tells(what).split()}},
    "http": lambda what: {"httpGet": {"port": 8080, "path": f"{NOTE}/{what}"}},
}


@pytest.mark.behaviour(
    "core/lifecycle-hooks",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/concepts/containers/container-lifecycle-hooks/",
    seconds=8,
)
def test_lifecycle_hooks(namespace, observed):
    """postStart and preStop hooks MUST run, as commands and as HTTP requests, and preStop MUST end before SIGTERM.

    No preStop hook runs before the deletion. The witness is a container of the same pod, as Pod Security forbids a
    hook to name another host. It ignores SIGTERM, so its log can be read after the others have stopped.
    """

    def hooked(kind):
        hooks = {hook: HANDLERS[kind](f"{kind}-{hook}") for hook in ("postStart", "preStop")}
        script = f"trap '{tells(f'{kind}-SIGTERM')}; exit' TERM; {tells(f'{kind}-runs')}; sleep 86400 & wait"
        return container(namespace, kind, script, lifecycle=hooks)

    def log_with(*steps):
        wanted = [f"{kind}-{step}" for kind in HANDLERS for step in steps]
        return namespace.until(
            f"the witness to log {', '.join(wanted)}",
            lambda: namespace.logs("hooked", container="witness").split(),
            lambda log: set(wanted) <= set(log),
            seconds=45,
        )

    # The kubelet starts the next container only after this hook.
    listens = {"exec": {"command": ["sh", "-c", f"until {tells('listens')}; do sleep 0.1; done"]}}
    containers = [container(namespace, "witness", WITNESS, lifecycle={"postStart": listens}), *map(hooked, HANDLERS)]
    namespace.start(namespace.pod("hooked", containers=containers, terminationGracePeriodSeconds=int(scaled(60))))
    early = [entry for entry in log_with("postStart", "runs") if entry.endswith(("preStop", "SIGTERM"))]
    assert not early, f"nothing should be stopped before the deletion, but the witness logged {early}"

    namespace.delete("Pod", "hooked")
    log = log_with("SIGTERM")
    namespace.exec("hooked", ["touch", "/tmp/leave"], container="witness")
    for kind in HANDLERS:
        before = log[: log.index(f"{kind}-SIGTERM")]
        assert f"{kind}-preStop" in before, f"the {kind} preStop hook should end before SIGTERM, but the log is {log}"
    return observed.present()
