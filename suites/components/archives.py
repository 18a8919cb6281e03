"""What the official server archive holds."""

from kubematrix.parts.release_archives import programs_in, release_archive


def observe_unshipped(cluster, observed, program):
    shipped = programs_in(release_archive(cluster, "server"))
    observed.note("the official server archive holds", sorted(shipped))
    assert "kube-apiserver" in shipped, "this is not a server archive"
    if remains := sorted(name for name in shipped if name.partition(".")[0] == program):
        return observed.absent(f"the archive holds {', '.join(remains)}")
    return observed.present()
