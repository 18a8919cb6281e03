"""What changes from one version of Kubernetes to another."""
