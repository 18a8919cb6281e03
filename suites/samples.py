"""Small objects for tables. Each is a function of the test's namespace and the object's name."""

SELECTED = {"app": "sample"}
NO_NODE = {"kubematrix/sample": "nowhere"}


def thing(kind, api_version=None, metadata=None, **fields):
    head = {"kind": kind} | ({"apiVersion": api_version} if api_version else {})
    return lambda namespace, name: head | {"metadata": {"name": name, **(metadata or {})}, **fields}


def pod(metadata=None, **options):
    def make(namespace, name):
        made = namespace.pod(name, **options)
        return made | {"metadata": made["metadata"] | (metadata or {})}

    return make


def workload(kind="Deployment", spec=None, metadata=None, **options):
    """`options` are for its pods."""

    def make(namespace, name):
        template = {"metadata": {"labels": SELECTED}, "spec": namespace.pod(name, **options)["spec"]}
        own = {"template": template}
        if kind not in ("Job", "CronJob"):
            template["spec"]["restartPolicy"] = "Always"
            own["selector"] = {"matchLabels": SELECTED}
        if kind == "CronJob":
            own = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": own}}
        return thing(kind, None, metadata, spec=own | (spec or {}))(namespace, name)

    return make


def service(**spec):
    return thing("Service", spec={"ports": [{"port": 80}], **spec})


def definition(schema, **more):
    """A CRD of the namespace's own, whose objects' field `value` has this schema."""

    def make(namespace, name):
        group = f"{name}.{namespace.name}.kubematrix.test"
        root = {"type": "object", "properties": {"value": schema}}
        version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": root}, **more}
        spec = {"group": group, "scope": "Cluster", "names": {"kind": "Sample", "plural": "samples"}}
        return thing("CustomResourceDefinition", spec=spec | {"versions": [version]})(namespace, f"samples.{group}")

    return make


def send(namespace, sample, name):
    """The object, and the reply to its creation. That is a dry run, except for a Service, whose dry runs can fail."""
    made = sample(namespace, name)
    return made, namespace.try_create(made, dry_run=made["kind"] != "Service")
