import base64
import json

import msgspec
import pytest

from kubematrix.backends.certificates import Authority
from kubematrix.client.evidence import Recorder
from kubematrix.client.reply import Reply

SECRET = "hunter2-value"
ENCODED = base64.b64encode(SECRET.encode()).decode()
SECRETS = "/api/v1/namespaces/a/secrets"


def recorded(path, received, sent=None, later=""):
    recorder = Recorder()
    recorder.request(Reply("POST", path, 200, {}, json.dumps(received).encode()), sent)
    recorder.add("command", "cat", later)
    return msgspec.json.encode(recorder.entries()).decode()


@pytest.mark.parametrize(
    ("path", "received", "sent"),
    [
        (SECRETS, {"kind": "Secret", "data": {"k": ENCODED}}, {"stringData": {"k": SECRET}}),
        ("/api/v1/secrets", {"kind": "SecretList", "items": [{"data": {"k": ENCODED}}]}, None),
        (f"{SECRETS}/s", {}, [{"op": "add", "path": "/data/k", "value": ENCODED}]),
        ("/api/v1/namespaces/a/serviceaccounts/b/token", {"status": {"token": SECRET}}, None),
        ("/api/v1/namespaces/a/pods", {"env": [{"name": "DB_PASSWORD", "value": SECRET}]}, None),
    ],
)
def test_a_secret_is_removed_wherever_it_turns_up(path, received, sent):
    evidence = recorded(path, received, sent, later=f"the pod printed {SECRET}")
    assert "the pod printed" in evidence
    assert SECRET not in evidence
    assert ENCODED not in evidence


def test_keys_and_tokens_are_removed_from_any_text():
    key = Authority("a").identity.key
    token = "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJzb21lb25lIn0.c2ln"
    text = f"{key} {base64.b64encode(key.encode()).decode()} {token} Bearer abcdefgh1 --token=xyz end"
    assert Recorder().scrub(text).split() == ["[removed]"] * 3 + ["Bearer", "[removed]", "--token=[removed]", "end"]


def test_other_data_is_kept():
    assert "green" in recorded("/api/v1/namespaces/a/configmaps", {"kind": "ConfigMap", "data": {"colour": "green"}})


def test_a_long_record_keeps_its_beginning_and_its_end():
    recorder = Recorder()
    for number in range(500):
        recorder.add("note", str(number), "x" * 10_000)
    entries = recorder.entries()
    assert (entries[0].title, entries[10].title, entries[-1].title) == ("0", "440 entries left out", "499")
    assert max(len(entry.detail) for entry in entries) < 3100


def test_a_short_secret_is_removed_only_as_a_whole_word_and_never_as_a_name_or_a_boolean():
    secret = {"kind": "Secret", "metadata": {"name": "shop"}, "stringData": {"a": "admin", "b": "true", "c": "shop"}}
    later = {"role": "cluster-admin", "immutable": True, "name": "shop", "log": "user:\nadmin"}
    recorder = Recorder()
    recorder.request(Reply("POST", SECRETS, 201, {}, b"{}"), secret)
    assert json.loads(recorder.entries()[0].sent)["stringData"] == dict.fromkeys("abc", "[removed]")
    assert json.loads(recorder.describe(later)) == later | {"log": "user:\n[removed]"}


def test_a_password_is_removed_even_from_within_a_word():
    evidence = recorded(SECRETS, {}, {"stringData": {"a": "Xk29fjQ7pw"}}, later="mysql -pXk29fjQ7pw %3AXk29fjQ7pw%40")
    assert "Xk29" not in evidence


def test_the_name_of_a_secret_and_the_managers_stay():
    metadata = {"managedFields": [{"manager": "helm", "fieldsV1": {"f:spec": {}}}]}
    thing = {"metadata": metadata, "spec": {"existingSecret": "database-login", "clientSecret": SECRET}}
    evidence = recorded("/apis/a.example/v1/things", thing, later="no Secret database-login")
    assert (evidence.count("database-login"), "helm" in evidence) == (1, True)
    assert "f:spec" not in evidence
    assert SECRET not in evidence
