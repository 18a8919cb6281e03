"""Each probe asks a cluster, or its programs, about some topics. None of them changes anything."""
