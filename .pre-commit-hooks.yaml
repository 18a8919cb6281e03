- id: kubematrix-check
  name: kubematrix check
  description: Sends manifests to a real Kubernetes API server of each version.
  entry: kubematrix check
  language: python
  files: \.(ya?ml|json)$
  # A changed file may need a CRD from one that didn't change, so `args` names the paths.
  pass_filenames: false
  args: [., --k8s-version=supported]
