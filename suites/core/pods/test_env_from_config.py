import pytest

from kubematrix.testing import NotRun, dig

from .checks import assert_variables, variables
from .containers import container, has_run, is_held, status_of, wait_pod

DOCS = "https://kubernetes.io/docs/tasks/inject-data-application/define-environment-variable-container/"
DATA = {
    "configMap": {"COLOUR": "sea green", "SIZE": "a=b, $HOME"},
    "secret": {"PHRASE": "open sesame", "DIGITS": "0417"},
}


def create_sources(namespace):
    namespace.create({"kind": "ConfigMap", "metadata": {"name": "source"}, "data": DATA["configMap"]})
    namespace.create({"kind": "Secret", "metadata": {"name": "source"}, "stringData": DATA["secret"]})


def from_key(name, kind, key, **options):
    return {"name": name, "valueFrom": {f"{kind}KeyRef": {"name": "source", "key": key, **options}}}


def whole(*prefixes):
    """An envFrom that takes both sources under each prefix, and the variables that it gives."""
    sources = [{"prefix": prefix, f"{kind}Ref": {"name": "source"}} for prefix in prefixes for kind in DATA]
    return sources, {
        prefix + key: value for prefix in prefixes for data in DATA.values() for key, value in data.items()
    }


@pytest.mark.behaviour("core/env-from-config", needs="node", uses="kubelet-api", docs=DOCS, seconds=4)
def test_env_from_config(namespace, observed):
    """Single keys, and whole ConfigMaps and Secrets with or without a prefix, MUST reach a container as variables.

    A missing key keeps a container from starting, unless it is optional.
    """
    create_sources(namespace)
    sources, expected = whole("", "SHOP_")
    sources += [{f"{kind}Ref": {"name": "nowhere", "optional": True}} for kind in DATA]
    env = [from_key("ONE_SETTING", "configMap", "SIZE"), from_key("ONE_SECRET", "secret", "DIGITS")]
    env += [from_key(f"OPTIONAL_{kind}", kind, "no-such-key", optional=True) for kind in DATA]
    expected |= {"ONE_SETTING": DATA["configMap"]["SIZE"], "ONE_SECRET": DATA["secret"]["DIGITS"]}
    expected |= {f"OPTIONAL_{kind}": None for kind in DATA}
    lacking = [container(namespace, f"lacks-{kind.lower()}", env=[from_key("A", kind, "no-such-key")]) for kind in DATA]
    main = container(namespace, "main", command=["env"], env=env, envFrom=sources)
    namespace.create(namespace.pod("configured", containers=[main, *lacking]))

    def settled(pod):
        held = [status_of(pod, one["name"]) for one in lacking]
        started = [status["name"] for status in held if has_run(status)]
        assert not started, f"a missing key should keep a container from starting, but {started} started"
        return dig(status_of(pod), "state.terminated") and all(is_held(status, "no-such-key") for status in held)

    wait_pod(namespace, "configured", settled, "to run one container, and hold two back for their missing keys")
    assert_variables(variables(namespace, "configured"), expected)
    namespace.delete("Pod", "configured")  # or the kubelet would keep trying
    return observed.present()


@pytest.mark.behaviour(
    "core/env-from-config-prefixes",
    gate="RelaxedEnvironmentVariableValidation",
    alpha="1.30",
    default="1.32",
    stable="1.34",
    needs="node",
    follows="control-plane",
    uses="kubelet-api",
    docs=[DOCS, "https://kep.k8s.io/4369"],
    seconds=3,
)
def test_env_from_config_prefixes(namespace, observed):
    """The prefix for a ConfigMap's or a Secret's variables MUST be free to begin with a digit, or hold punctuation.

    One with "=" stays refused.
    """

    def pod(sources):
        return namespace.pod("prefixed", container={"command": ["env"], "envFrom": sources})

    field = "spec.containers[0].envFrom[0].prefix"
    with_equals = namespace.try_create(pod(whole("a=")[0]), dry_run=True)
    assert with_equals.refused(field), f'a prefix with "=" should be refused, but got {with_equals}'
    create_sources(namespace)
    sources, expected = whole("7th_", "@shop:/#~")
    reply = namespace.try_create(pod(sources))
    if reply.refused(field, "must not start with a digit"):
        return observed.absent("a prefix may not begin with a digit")
    reply.require()
    namespace.wait_ended("prefixed")
    seen = variables(namespace, "prefixed")
    if not expected.keys() & seen.keys():
        if any(event["reason"] == "InvalidEnvironmentVariableNames" for event in namespace.events("prefixed")):
            raise NotRun("needs a kubelet that passes such names on, as those from 1.30 do")
    assert_variables(seen, expected)
    return observed.present()
