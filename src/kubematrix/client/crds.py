"""A new CustomResourceDefinition takes a moment to be usable."""

from kubematrix.client.api import Api
from kubematrix.client.discovery import Discovery, group_path
from kubematrix.client.reply import Object, condition, has_condition
from kubematrix.client.waiting import poll


def wait_served(api: Api, crd: Object) -> str | None:
    """Returns once each version of this stored CRD is served, or else with the reason why none ever will be."""
    name, spec, discovery = crd["metadata"]["name"], crd["spec"], Discovery(api)
    versions = [f"{spec['group']}/{version['name']}" for version in spec["versions"] if version["served"]]

    def is_listed(version: str) -> bool:
        return any(resource.plural == spec["names"]["plural"] for resource in discovery.resources(version))

    def conflict(stored: Object) -> str | None:
        names = condition(stored, "NamesAccepted")
        return str(names.get("message")) if names.get("status") == "False" else None

    stored = poll(
        f"the CRD {name} to be served",
        lambda: api.quiet.get(f"{group_path(crd['apiVersion'])}/customresourcedefinitions/{name}").require(),
        lambda stored: conflict(stored) or (has_condition(stored, "Established") and all(map(is_listed, versions))),
        seconds=120,
        describe=lambda stored: str(stored.get("status")),
    )
    return conflict(stored)
