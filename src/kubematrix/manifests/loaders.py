"""PyYAML's loaders: libyaml's, unless PyYAML was built without it."""

import yaml

AS_TEXT = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
SAFE = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader


def explain(error: yaml.YAMLError, text: str) -> tuple[int | None, str]:
    """The error's line number, and the problem with that line shown, which libyaml leaves out."""
    mark = getattr(error, "problem_mark", None)
    lines = text.splitlines()[mark.line : mark.line + 1] if mark else []
    shown = f", in {lines[0][:80]!r}" if lines else ""  # repr shows a tab or a no-break space
    return mark and mark.line + 1, f"{getattr(error, 'problem', None) or error}{shown}"
