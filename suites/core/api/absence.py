"""How a release from before a kind answers for it."""


def is_unserved(cluster, group, versions, plural):
    """Whether each of these versions gives 404. Name the newest first, so that a deprecated one is called last."""
    paths = (f"/apis/{group}/{version}/{plural}" for version in versions)
    return all(cluster.api.get(path, params={"limit": 1}).status == 404 for path in paths)
