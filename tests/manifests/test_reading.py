import codecs
import io
import json
import os
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kubematrix.manifests import json_text, read, yaml_text
from kubematrix.manifests.documents import MAX_FILE_BYTES

HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
AS_JSON = '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}'

# What kubectl 1.34 makes of each. test_real.py asks it again.
MEANINGS = {
    "[y, N, on, OFF, oN, ~, Null]": [True, False, True, False, "oN", None, None],
    "[0644, 0o17, 08, 0x1F, 0b11, 1_000, +1, _1]": [420, 15, 8, 31, 3, 1000, 1, "_1"],
    "[1e3, 1., .5, 1.10, 1e999, 1.2.3]": [1000, 1, 0.5, 1.1, "1e999", "1.2.3"],
    "[12:30, 2024-01-01, 2024-01-01T00:00:00Z, =]": ["12:30", "2024-01-01", "2024-01-01T00:00:00Z", "="],
    '[!!str 1, !!int "3", !Ref 4, !!binary aGk=, "true"]': ["1", 3, "4", "hi", "true"],
    "{on: 1, 1.10: 2, 0x10: 3, 3.14159265358979: 4}": {"true": 1, "1.1": 2, "16": 3, "3.1415927": 4},
    "{<<: {a: 2, b: 2}, a: 1}": {"a": 1, "b": 2},
    "{a: 1, <<: {a: 2}}": {"a": 2},
    "{<<: [{a: 1}, {a: 2, b: 2}]}": {"a": 1, "b": 2},
    '{"<<": {a: 1}}': {"<<": {"a": 1}},
    "[&x 1, &x 2, *x]": [1, 2, 2],
    "{a: {x: 1}, a: {z: 2}}": {"a": {"z": 2}},
    "|\n  no newline ends the file": "no newline ends the file\n",
}


@pytest.fixture
def reading(tmp_path):
    def of(content):
        (tmp_path / "a.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read([tmp_path / "a.yaml"])

    return of


@pytest.mark.parametrize(("text", "value"), MEANINGS.items())
def test_yaml_means_what_it_means_to_kubectl(reading, text, value):
    assert json.dumps(reading(f"{HEAD}x: {text}").manifests[0].body["x"]) == json.dumps(value)


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    ],
)
def test_lines_survive_empty_documents_and_encodings(reading, encode):
    text = f"# é\n---\n---\n# Source: x\n{HEAD}base: &b\n  k: é\nx:\n- 1\n- <<: *b\n...\n--- # end\n{HEAD}"
    found = reading(encode(text))
    first, second = found.manifests
    assert (found.problems, first.line, second.line, first.body["x"]) == ([], 5, 15, [1, {"k": "é"}])
    assert [first.line_of(path) for path in [("x", 0), ("x", 1, "k"), ("x", 7), ("nothing",)]] == [11, 9, 10, 5]


def test_json_streams_and_lists(reading):
    raw_list = {"apiVersion": "v1", "kind": "PodList", "items": [{"metadata": {"generateName": "p-"}}]}
    nested = json.dumps({"apiVersion": "v1", "kind": "List", "items": [raw_list]}, indent="\t")
    found = reading(f'{AS_JSON}\n{nested}{{"apiVersion": "v1", "kind": "List", "items": null}}')
    assert [(one.kind, one.name, one.line) for one in found.manifests] == [("ConfigMap", "a", 1), ("Pod", "p-", 10)]
    assert (found.manifests[1].line_of(("metadata", "generateName")), found.problems) == (12, [])


def test_a_brace_may_begin_yaml_too(reading):
    assert len(reading("{apiVersion: v1, kind: Pod}").manifests) == 1
    assert len(reading(f"{AS_JSON}\n---\n{AS_JSON}").manifests) == 2


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\n\tb: 2", 6, "not tabs"),
        ("a: 1\nb: {{ .Values.b }}", 6, "render it first"),
        ("a:\xa01\nb: 2", 6, "no-break spaces"),
        ("a: 1\r---\rb: 2", 6, "LF or CRLF"),
        ("a: *nothing", 5, "&nothing is not defined"),
        ("a: &a [*a]", 5, "contains itself"),
        ("a: .inf", 5, "Quote the value"),
        ('a: "\\/"', 5, "escape"),
        ("a: 1\nb: \x00", 6, "control characters"),
        ("<<: 1", 5, "takes a mapping"),
        ("kind: Pod", 5, "no apiVersion"),
        ("- a", 5, "but a list"),
        ("apiVersion: v1\nkind: List", 5, "needs `items`"),
        ("--- !tag", 5, "only a comment"),
        (" a: 1\nb: 2", 6, "would ignore the rest"),
        ("a: " + "[" * 100_000, 5, "200 levels"),
        ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300)), 204, "200 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(30)), 12, "aliases"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_document_is_named_and_its_neighbours_are_read(reading, text, line, cause):
    found = reading(f"{HEAD}---\n{text}\n---\n{HEAD}")
    (problem,) = found.problems
    assert (len(found.manifests), problem.line) == (2, line)
    assert cause in problem.message


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (b'{"a": 1,\n"b" 2}', 2, "not valid JSON"),
        (b'{"a":' * 5000 + b"0" + b"}" * 5000, 1, "200 levels"),
        (b"a: 1\nb: \xe9", 2, "Save it as UTF-8"),
    ],
    ids=["json", "deep", "latin-1"],
)
def test_a_broken_file_is_named(reading, content, line, cause):
    (problem,) = reading(content).problems
    assert problem.line == line
    assert cause in problem.message


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "256 MiB" in read([tmp_path]).problems[0].message


def test_a_folder_yields_its_manifests_and_notes_the_rest(tmp_path, monkeypatch):
    files = {
        "b/c/deep.YML": HEAD,
        "a.json": AS_JSON,
        ".git/hidden.yaml": HEAD,
        "README.md": "# Hello",
        "empty.yaml": "# nothing",
        "kustomization.yaml": "resources: [a.json]",
        "kind.yaml": "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster",
        "chart/Chart.yaml": "apiVersion: v2\nname: chart",
        "chart/values.yaml": "kind: big",
        "chart/templates/a.yaml": "{{ if .Values.a }}",
        "typo.yaml": "apiVersion: v1\nknid: Pod\nmetadata: {}",
    }
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "b/loop").symlink_to(tmp_path)
    os.mkfifo("pipe.yaml")
    found = read([".", "a.json"])
    assert [one.file for one in found.manifests] == ["a.json", "b/c/deep.YML"]
    assert [str(problem) for problem in found.problems] == [
        "typo.yaml:1: this is not a Kubernetes object: it has no kind."
    ]
    assert len(found.skipped) == 8
    assert "kustomize build" in read(["kustomization.yaml"]).problems[0].message
    assert "no apiVersion" in read(["chart/values.yaml"]).problems[0].message


def test_standard_input_and_a_missing_file(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(HEAD.encode("utf-16"))))
    found = read(["missing.yaml", "-"])
    assert [one.file for one in found.manifests] == ["<stdin>"]
    assert "missing.yaml: it can't be read: No such file" in str(found.problems[0])


texts = st.text(st.characters(codec="utf-8"), max_size=8)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | texts,
    lambda values: st.lists(values, max_size=3) | st.dictionaries(texts, values, max_size=3),
)


@given(json_values)
def test_any_value_comes_back_from_yaml_and_from_json(value):
    whole = {"x": value}
    (from_yaml,) = yaml_text.parse(yaml.safe_dump(whole, default_style='"'))
    (from_json,) = json_text.parse(json.dumps(whole, indent=1))
    assert from_yaml.value == from_json.value == whole
    assert from_json.lines["x"][0] == 2


@given(st.lists(st.sampled_from([*"-:[]{},&*!?|>#'\"%\n\n  a1\t", "---", "<<", ": ", "!!int ", "...", "&a ", "*a"])))
def test_no_text_crashes_the_parsers(pieces):
    text = "".join(pieces)
    for entry in (*yaml_text.parse(text), *json_text.parse(text)):
        assert 1 <= entry.line <= text.count("\n") + 2


def test_an_empty_pipe_is_a_problem_as_its_command_may_have_failed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    (tmp_path / "empty.yaml").touch()
    pipe, feeder = os.pipe()
    os.close(feeder)
    found = read(["-", f"/dev/fd/{pipe}", tmp_path / "empty.yaml"])
    os.close(pipe)
    assert [problem.file for problem in found.problems] == ["<stdin>", f"/dev/fd/{pipe}"]
    assert len(found.skipped) == 1
