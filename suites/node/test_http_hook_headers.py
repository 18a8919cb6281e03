import pytest

from kubematrix.testing import PodsWith

# It never answers, so the hook, and with it the pod, lasts until the test has looked.
RECORDER = "trap exit TERM; sleep 600 | nc -l -p 8080 > /tmp/request & sleep 600 & wait"
HOOKS = {
    "plain": {},
    "headers": {"httpHeaders": [{"name": "X-Farewell", "value": "so-long"}]},
    "secure": {"scheme": "HTTPS"},
}
TLS_HANDSHAKE = "1603"


@pytest.mark.behaviour(
    "node/http-hook-headers",
    gate="ConsistentHTTPGetHandlers",
    default="1.26",
    stable="1.26",
    needs="node",
    follows="node",
    breaking=True,
    affects=[
        PodsWith("containers[].lifecycle.*.httpGet.scheme", "HTTPS"),
        PodsWith("containers[].lifecycle.*.httpGet.httpHeaders[]"),
    ],
    remedy="Check the scheme and headers of httpGet hooks, which were ignored. Look for LifecycleHTTPFallback events.",
    docs="https://kubernetes.io/docs/concepts/containers/container-lifecycle-hooks/",
    seconds=8,
)
def test_http_hook_headers(namespace, observed):
    """An httpGet lifecycle hook MUST be sent with its httpHeaders, and by its scheme."""

    def create(name):
        hook = {"preStop": {"httpGet": {"port": 8080, "path": "/bye", **HOOKS[name]}}}
        return namespace.create(
            namespace.pod(name, RECORDER, container={"lifecycle": hook}, terminationGracePeriodSeconds=300)
        )

    def request_to(name):
        namespace.wait_ready(name)
        namespace.until(f"{name} to listen", lambda: ":8080" in namespace.exec(name, "netstat -ltn").stdout)
        namespace.delete("Pod", name)
        sent = namespace.until(
            f"the hook of {name}",
            lambda: "".join(namespace.exec(name, "xxd -p /tmp/request").stdout.split()),
            lambda digits: digits.startswith(TLS_HANDSHAKE) or digits.endswith(b"\r\n\r\n".hex()),
        )
        namespace.exec(name, "kill $(pidof nc)")
        return "TLS" if sent.startswith(TLS_HANDSHAKE) else bytes.fromhex(sent).decode()

    control, *subjects = map(create, HOOKS)
    plain, headers, secure = map(request_to, HOOKS)
    assert plain.startswith("GET /") and headers.startswith("GET /") and "X-Farewell" not in plain
    if "X-Farewell" not in headers and secure.startswith("GET /"):
        return observed.absent("every hook is a plain request without headers")
    assert "X-Farewell: so-long" in headers and secure == "TLS"
    observed.affected(*subjects, control=control)
    return observed.present()
