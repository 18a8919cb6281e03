"""A list that is read in pages. It holds PodTemplates, as nothing else puts any into a namespace."""

KIND = "PodTemplate"


def add(namespace, *names):
    template = {"spec": namespace.pod("template")["spec"]}
    with namespace.api.unrecorded():
        for name in names:
            namespace.create({"kind": KIND, "metadata": {"name": name}, "template": template})


def page(namespace, limit=None, token=None):
    return namespace.api.get(namespace.path(KIND), params={"limit": limit, "continue": token})


def names_in(listed):
    return [item["metadata"]["name"] for item in listed.get("items") or []]
