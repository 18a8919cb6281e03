import pytest

from .definitions import SECONDS, TEXT, Definition, version

DEFAULT = "mauve"
WITHOUT, WITH = ([version("v1", {"colour": schema})] for schema in (TEXT, TEXT | {"default": DEFAULT}))


@pytest.mark.behaviour(
    "core/crd-defaulting",
    needs="cluster-changes",
    uses="custom-resources",
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#defaulting",
    seconds=7,
)
def test_crd_defaulting(cluster, namespace, observed):
    """A schema's default MUST be stored with a new object, and only shown on reading an older one that lacks it."""
    samples = Definition(cluster, namespace, "defaults", WITHOUT)
    samples.create()
    older = samples.add("older")
    assert "colour" not in older, f"with no default, the field should stay unset, but is {older['colour']!r}"

    def wait_older(colour, what):
        cluster.until(what, lambda: samples.get("older").get("colour"), lambda found: found == colour, seconds=SECONDS)

    samples.set_versions(WITH)
    wait_older(DEFAULT, "the older object to show the default")
    samples.add("newer")
    samples.add("given", colour="red")

    samples.set_versions(WITHOUT)
    wait_older(None, "the older object to lose the default, once that is removed")
    found, wanted = [samples.get(name).get("colour") for name in ("newer", "given")], [DEFAULT, "red"]
    assert found == wanted, f"objects made under the default, without a value and with, should keep {wanted}: {found}"
    return observed.present()
