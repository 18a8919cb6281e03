def review_list(cluster, **selectors):
    """Asks whether a user may list pods with these selectors. A review takes no labels, so the verbs can't send it."""
    spec = {"user": "anyone", "resourceAttributes": {"verb": "list", "resource": "pods", **selectors}}
    return cluster.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})


NODE = "kubematrix-any-node"


def list_as_node(cluster, resource, selector=None):
    headers = {"Impersonate-User": f"system:node:{NODE}", "Impersonate-Group": "system:nodes"}
    params = {"fieldSelector": selector, "limit": 1}
    reply = cluster.api.quiet.get(f"/api/v1/{resource}", params=params, headers=headers)
    cluster.api.note("note", f"as a node: {reply}")
    return reply.status
