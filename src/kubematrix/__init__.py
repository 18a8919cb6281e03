"""Documented Kubernetes behaviours, tested on real clusters, version by version.

The API for writing tests is `kubematrix.testing`. This module loads in every pytest run, so it imports
next to nothing.

PYTEST_DONT_REWRITE
"""

from kubematrix import moved as moved

__version__ = "0.1.0"
