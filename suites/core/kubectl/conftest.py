import json

import pytest


@pytest.fixture
def kubectl(cluster, namespace, tmp_path):
    """The release's own, in the test's namespace. It must exit with `status`, unless that is None.

    `objects` go to it as --filename. It keeps its cache of discovery from call to call.
    """

    def run(*words, objects=(), status=0):
        files = ["--filename=-"] if objects else []
        manifests = "\n".join(map(json.dumps, objects))
        home = {"HOME": str(tmp_path)}
        output = cluster.run("kubectl", f"--namespace={namespace.name}", *words, *files, stdin=manifests, env=home)
        assert status in (None, output.status), f"kubectl {' '.join(words)} should exit with {status}, but: {output}"
        return output

    return run
