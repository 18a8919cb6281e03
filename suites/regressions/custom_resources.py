"""A kind Widget, in an API group of the test's own."""


def group(namespace):
    return f"{namespace.name}.example.com"


def with_spec(**properties):
    """The schema of an object whose spec has these properties."""
    return {"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}}


def try_define(namespace, schema, *, subresources=None, dry_run=False):
    values = {"group": group(namespace), "schema": schema, "subresources": subresources or {}}
    return namespace.try_create("regressions/widgets.yaml", dry_run=dry_run, **values)


def served(namespace):
    """Waits for the definition to take effect, and returns the kind."""
    kind = f"{group(namespace)}/v1/Widget"
    namespace.until(
        f"{kind} to be served", lambda: namespace.serves(kind) and namespace.api.get(namespace.path(kind)).ok
    )
    return kind


def define(namespace, schema, **options):
    try_define(namespace, schema, **options).require()
    return served(namespace)


def widget(namespace, name, **fields):
    return {"apiVersion": f"{group(namespace)}/v1", "kind": "Widget", "metadata": {"name": name}, **fields}
