import pytest

SERVER = """mkdir /tmp/cgi-bin && cd /tmp
printf '#!/bin/sh\\necho; echo "$REQUEST_METHOD $(cat)"' > cgi-bin/index.cgi && chmod +x cgi-bin/index.cgi
httpd -p 8080; trap exit TERM; sleep 86400 & wait"""


@pytest.mark.behaviour(
    "api/proxy-redirects-only-reads",
    default="1.23",
    needs="node",
    follows="control-plane",
    docs="https://kubernetes.io/docs/tasks/access-application-cluster/access-cluster-services/",
    seconds=4,
)
def test_proxy_redirects_only_reads(namespace, observed):
    """A POST to a pod's proxy with no final slash MUST reach the pod as a POST, while a GET is still redirected."""
    namespace.start(namespace.pod("echo", SERVER))
    path = f"{namespace.path('Pod', 'echo')}:8080/proxy"

    def post(path):
        return namespace.api.request("POST", path, "sent", content_type="text/plain")

    namespace.until(
        "the pod to answer", lambda: post(f"{path}/").text, lambda text: text == "POST sent\n", judged=False
    )
    read, written = namespace.api.get(path), post(path)
    assert read.status == 301 and read.headers["Location"].endswith("/proxy/"), read
    if written.status == 301:
        return observed.absent("the POST is redirected too")
    assert (written.status, written.text) == (200, "POST sent\n")
    return observed.present()
