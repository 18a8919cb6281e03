"""Label selectors."""

from typing import Any

from kubematrix.model.shapes import listing, mapping, mappings


def selects(selector: Any, labels: dict[str, Any]) -> bool:
    """An empty selector takes everything."""

    def holds(rule: dict[str, Any]) -> bool:
        key, operator = str(rule.get("key")), str(rule.get("operator"))
        if operator in ("In", "NotIn"):
            return (key in labels and labels[key] in listing(rule.get("values"))) == (operator == "In")
        return (key in labels) == (operator == "Exists")

    wanted = mapping(mapping(selector).get("matchLabels"))
    rules = mappings(mapping(selector).get("matchExpressions"))
    return all(labels.get(key) == value for key, value in wanted.items()) and all(map(holds, rules))
