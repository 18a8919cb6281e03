"""How far a test got to look, and what of ours took part. Both are shown in its cell."""

from dataclasses import dataclass, field


@dataclass
class Witness:
    relies_on_components: bool = False
    """The test needs more than an API server, so what it waits for is a component's doing."""
    saw_effect: bool = False
    stand_ins: list[str] = field(default_factory=list)
