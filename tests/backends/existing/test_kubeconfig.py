import base64
import json
import socket

import pytest
import yaml

from kubematrix.backends.existing.connection import anonymous_endpoint
from kubematrix.backends.existing.kubeconfig import Context, read_context
from kubematrix.model.errors import InputError
from tests.support.product import kubematrix


def document(name, server="https://127.0.0.1:1", user=None, **cluster):
    return {
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "clusters": [{"name": name, "cluster": {"server": server, **cluster}}],
        "users": [{"name": name, "user": user or {}}],
    }


def written(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    return path


def test_the_first_file_wins_as_for_kubectl(tmp_path):
    files = [
        written(tmp_path / "empty", ""),
        written(tmp_path / "a", document("staging", "https://127.0.0.1:1")),
        written(tmp_path / "b", document("production", "https://127.0.0.1:2")),
        written(tmp_path / "c", document("staging", "https://127.0.0.1:3")),
    ]
    assert read_context(files).server == "https://127.0.0.1:1"
    assert read_context(files, "production").server == "https://127.0.0.1:2"


def test_the_private_copy_has_one_context_and_works_from_any_folder(tmp_path):
    written(tmp_path / "kube/ca.crt", "authority")
    user = {"tokenFile": "token", "exec": {"command": "./login"}}
    files = [
        written(tmp_path / "other", document("production", user={"token": "of-production"})),
        written(tmp_path / "kube/config", document("staging", user=user, **{"certificate-authority": "ca.crt"})),
    ]
    text = read_context(files, "staging").as_kubeconfig()
    copy = read_context([written(tmp_path / "elsewhere/copy", text)])
    assert (copy.name, "production" in text) == ("staging", False)
    assert base64.b64decode(copy.cluster["certificate-authority-data"]) == b"authority"
    assert copy.user == {"tokenFile": str(tmp_path / "kube/token"), "exec": {"command": str(tmp_path / "kube/login")}}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "no context in"),
        ("- a list", "is not a kubeconfig"),
        ("users:\n- token: hunter2: [", "not valid YAML at line 2"),
        (document("a") | {"current-context": ""}, "Choose with --k8s-context: a"),
        (document("staging") | {"current-context": "stagin"}, "Did you mean staging"),
        (document("a") | {"clusters": []}, "names the cluster 'a'"),
        (document("a") | {"users": None}, "names the user 'a'"),
        (document("a") | {"users": "me"}, "users must be a list"),
        (document("a") | {"users": document("a")["users"] * 2}, "two users have the same name"),
        (document("a", server=""), "has no server"),
        (document("a", server="https://host:port"), "must be like https://HOST:PORT"),
        (document("a", **{"insecure-skip-tls-verify": "false"}), "insecure-skip-tls-verify is wrong"),
        (document("a", **{"certificate-authority": "missing"}), "can't be read"),
        (document("a", **{"certificate-authority-data": "YWJj"}), "not a PEM certificate"),
        (document("a", **{"proxy-url": "socks5://me:hunter2@127.0.0.1:1"}), "For SOCKS"),
    ],
)
def test_a_faulty_kubeconfig_is_refused_with_the_cause(tmp_path, content, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        anonymous_endpoint(read_context([written(tmp_path / "config", content)]))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "no_proxy", "direct"),
    [
        ("api.example.test", "", False),
        ("127.0.0.1", "", True),
        ("localhost", "", True),
        ("api.example.test", "other.test, example.test", True),
        ("api.example.test", "ample.test", False),
        ("api.example.test", "api.example.test:6443", True),
        ("api.example.test", "api.example.test:443", False),
        ("192.0.2.7", "192.0.2.0/24", True),
        ("192.0.2.7", "*", True),
    ],
)
def test_the_proxy_variables_are_read_as_kubectl_reads_them(monkeypatch, host, no_proxy, direct):
    monkeypatch.setenv("https_proxy", "127.0.0.1:1")
    monkeypatch.setenv("no_proxy", no_proxy)
    endpoint = anonymous_endpoint(Context("a", {"server": f"https://{host}:6443"}, {}))
    assert endpoint.proxy == (None if direct else "http://127.0.0.1:1")


def test_an_unreachable_cluster_is_one_error(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{closed.getsockname()[1]}"
        config = written(tmp_path / "config", json.dumps(document("gone", server)))
        run = kubematrix("run", "--k8s-backend", "existing", cwd=tmp_path, env={"KUBECONFIG": str(config)})
    assert run.status == 4, run
    assert run.output.count("the context gone can't be reached") == 1 and server in run.output
    assert "Traceback" not in run.output


def test_a_missing_kubeconfig_is_named(tmp_path):
    run = kubematrix("run", "--k8s-backend", "existing", cwd=tmp_path, env={"KUBECONFIG": str(tmp_path / "none")})
    assert run.status == 4 and f"there is no kubeconfig at {tmp_path / 'none'}" in run.output, run
