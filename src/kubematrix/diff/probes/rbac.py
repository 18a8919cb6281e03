"""The roles and bindings that the API server itself sets up."""

from collections import defaultdict
from itertools import product

from kubematrix.client.reply import Object, dig
from kubematrix.diff.probes.scan import Scan

_BUILT_IN = "labelSelector=kubernetes.io/bootstrapping%3Drbac-defaults"


def probe(survey: Scan) -> None:
    with survey.or_gap("rbac"):
        for kind in ("ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding"):
            for item in survey.document(f"/apis/rbac.authorization.k8s.io/v1/{kind.lower()}s?{_BUILT_IN}")["items"]:
                name = "/".join(filter(None, [dig(item, "metadata.namespace"), item["metadata"]["name"]]))
                survey.facts("rbac")[f"{kind} {name}"] = _binding(item) if "roleRef" in item else permissions(item)


def permissions(role: Object) -> dict[str, str]:
    """The verbs by resource, however the rules group them."""
    if selectors := dig(role, "aggregationRule.clusterRoleSelectors"):
        # A controller fills in its rules, from roles that are compared in their own right.
        return {"aggregates": ", ".join(sorted(label for one in selectors for label in one.get("matchLabels", {})))}
    verbs = defaultdict(set)
    for rule in role.get("rules") or []:
        parts = rule.get("apiGroups") or [], rule.get("resources") or [], rule.get("resourceNames") or [""]
        for group, resource, name in product(*parts):
            plural, slash, subresource = resource.partition("/")
            verbs[f"{plural}{group and '.'}{group}{slash}{subresource}{name and ' named '}{name}"].update(rule["verbs"])
        for url in rule.get("nonResourceURLs") or []:
            verbs[url].update(rule["verbs"])
    return {target: ", ".join(sorted(allowed)) for target, allowed in sorted(verbs.items())}


def _binding(binding: Object) -> dict[str, str]:
    subjects = sorted(f"{subject['kind']} {subject['name']}" for subject in binding.get("subjects") or [])
    return {"role": binding["roleRef"]["name"], **({"subjects": ", ".join(subjects)} if subjects else {})}
