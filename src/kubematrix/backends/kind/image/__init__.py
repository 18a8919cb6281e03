"""Node images, built from a release's binaries and Debian's packages, with no container registry."""
