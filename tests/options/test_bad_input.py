"""Bad input ends the run early, with one message. The releases here are scripts, so no cluster could start."""

import sys

import pytest

from kubematrix import backends
from kubematrix.catalogue.marker import declaration
from kubematrix.model.errors import InputError, Unavailable
from kubematrix.options.settings import resolve
from kubematrix.options.values import Options
from tests.support.product import kubematrix, run_pytest

TEST = "def test_it(cluster): pass\n"


@pytest.fixture(autouse=True)
def releases(empty_cache, mirror):
    for release in ("1.30.1", "1.34.1"):
        mirror.publish(release)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--k8s-version", "one"], "Write 1.34, v1.34"),
        (["--k8s-version", "1.99"], "Kubernetes 1.99 is unavailable"),
        (
            ["--k8s-version", "1.34", "--k8s-behaviour", "workloads/slep-hook", "-n2"],
            "Did you mean workloads/sleep-hook?",
        ),
        (["--k8s-version", "1.34", "--k8s-report", "/dev/null/out"], "can't write the report to /dev/null/out"),
        ([], "name a version"),
    ],
)
def test_one_message_and_no_traceback(tmp_path, arguments, says):
    run = kubematrix("run", *arguments, cwd=tmp_path)
    assert run.status in (2, 4), run
    assert run.output.count(says) == 1, run
    assert "Traceback" not in run.output


@pytest.mark.parametrize(
    "command",
    [
        "run --k8s-version=1.34",
        "up 1.34",
        "check a.yaml --k8s-version=1.34",
        "check a.yaml --k8s-backend=existing",
        "diff 1.30 1.34",
        "bisect workloads/sleep-hook --good=1.30 --bad=1.34",
        "upgrade 1.33 1.34",
    ],
)
def test_every_command_that_waits_reads_the_timeout_scale(tmp_path, command):
    (tmp_path / "a.yaml").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
    run = kubematrix(*command.split(), "--k8s-timeout-scale=0", cwd=tmp_path)
    assert run.status in (2, 4), run
    assert "Give a number above 0" in run.output, run


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"backend": "minikube"}, "The choices are: auto, existing, kind, native"),
        ({"feature_gates": "A"}, "Name=true"),
        ({"feature_gates": "A=true,A=false"}, "both true and false"),
        ({"feature_gates": "AllAlpha=true"}, "Name each gate"),
        ({"component_flag": "etcd:a=b"}, "The choices are: apiserver"),
        ({"max_clusters": "0"}, "1 or more"),
        ({"strict": "maybe"}, "true, false"),
        ({"behaviour": [""]}, "is empty"),
        ({"node_version": "1.30"}, "The choices are: 1.31, 1.32, 1.33, 1.34"),
        *(({"shard": shard}, "Write I/N") for shard in ("0/2", "3/2", "2", "a/b", "1/0", "")),
        ({"tag": ","}, "--k8s-tag is empty"),
        ({"known": "missing.yaml"}, "can't read missing.yaml"),
        ({"mirror": "somewhere"}, "not an address"),
        ({"mirror": False}, "k8s_mirror holds False"),
        ({"version": "1.30 ; 1.34"}, "';' is not a Kubernetes version"),
        ({"version": []}, "k8s_version is empty"),
        *(({key: ["a"]}, f"k8s_{key} holds .* one value") for key in ("backend", "binaries", "context", "report")),
    ],
)
def test_bad_options(values, says):
    with pytest.raises(InputError, match=says):
        resolve(Options.parse({"version": "1.34", "backend": "native"} | values))


@pytest.mark.parametrize("form", ["{} # why", '"{}"', "'{}'  # why"])
def test_an_ini_value_may_have_quotes_and_a_comment(form):
    values = {"version": "1.30, 1.34", "backend": "Native", "behaviour": "a/*", "strict": "TRUE", "timeout": "60"}
    read, _ = resolve(Options.parse({key: form.format(value) for key, value in values.items()}))
    assert [column.version for column in read.columns] == ["1.30.1", "1.34.1"]
    assert (read.backend, read.globs, read.strict, read.timeout) == ("native", ["a/*"], True, 60)


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ({"defualt": "1.30"}, "The arguments are: id, gate"),
        ({"needs": ["nodes"]}, "Did you mean node"),
        ({"default": 1.3}, "Quote it"),
        ({"off": 1.3}, "Quote it"),
        ({"alone": True, "apart": True}, "both alone and apart"),
    ],
)
def test_a_marker_typo_is_loud(fields, says):
    with pytest.raises(InputError, match=says):
        declaration(pytest.mark.behaviour("a/b", **fields).mark, lambda: None, "test_it", False)


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("pytest.ini", "[pytest]\r\nk8s_version = 1.30\r\nk8s_backend = Native\r\n", "test_it[1.30.1]"),
        ("pytest.ini", "[pytest]\nK8S-Versions = 1.30\n", "Write k8s_version."),
        ("pytest.ini", '[pytest]\nk8s_backend = "existing"\n', "there is no kubeconfig"),
        ("pyproject.toml", '[tool.pytest.ini_options]\nk8s_version = ["1.30", "1.34"]', "test_it[1.34.1]"),
        ("pyproject.toml", "[tool.pytest.ini_options]\nk8s_version = 1.30", 'quote it: "1.30"'),
        ("pyproject.toml", "[tool.pytest.ini_options]\nk8s_version = [1.30]", 'Quote it, as in "1.30"'),
        ("pyproject.toml", "[tool.pytest]\nk8s_version = 1.30", 'Quote it, as in "1.30"'),
        ("pyproject.toml", '[tool.pytest]\nk8s_version = ["1.30"]\nk8s_strict = true', "test_it[1.30.1]"),
    ],
)
def test_configuration_as_people_write_it(tmp_path, name, content, says):
    (tmp_path / name).write_text(content)
    (tmp_path / "test_own.py").write_text(TEST)
    run = run_pytest("--collect-only", "-q", cwd=tmp_path)
    assert says in run.output, run
    assert "Traceback" not in run.output


def test_a_path_after_an_option_does_not_move_the_root(tmp_path):
    (project := tmp_path / "project").mkdir()
    (tmp_path / "out").mkdir()
    (project / "pytest.ini").write_text("[pytest]\nk8s_version = 1.30\n")
    (project / "test_own.py").write_text(TEST)
    run = run_pytest("--collect-only", "-q", "--k8s-report", tmp_path / "out", cwd=project)
    assert run.stdout.startswith("test_own.py::test_it[1.30.1]"), run


def test_without_a_version_the_plugin_loads_and_changes_nothing(tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import sys, pytest\n"
        "@pytest.fixture\ndef namespace(): return 'mine'\n"
        "def test_plain(namespace):\n"
        "    assert namespace == 'mine'\n"
        "    assert not {'msgspec', 'urllib3', 'rich', 'kubernetes', 'kubematrix.model'} & set(sys.modules)\n" + TEST
    )
    run = run_pytest("-rs", cwd=tmp_path)
    assert "1 passed, 1 skipped" in run.stdout and "run pytest with --k8s-version" in run.stdout, run
    assert not (tmp_path / "reports").exists()


def test_native_says_why_it_cannot_run_on_macos(monkeypatch):
    backend = backends.named("native")
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(Unavailable, match=r"Linux only\. Use --k8s-backend kind or existing"):
        backend.preflight()
