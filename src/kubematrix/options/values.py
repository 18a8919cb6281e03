"""The options as one typed value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kubematrix.model.gates import format_switches, parse_gates
from kubematrix.model.spec import Setup, parse_component_flags
from kubematrix.model.versions import Range, Selector, Version, parse_selectors, parse_testable
from kubematrix.options import flags, reading


@dataclass(frozen=True, kw_only=True)
class Options:
    """A field for each of `flags.OPTIONS`, by its key. All that can be checked without the network has been."""

    version: tuple[Selector, ...] = ()
    backend: str = "auto"
    context: str | None = None
    image: str | None = None
    allow_cluster_changes: bool = False
    allow_long_waits: bool = False
    node_image: str | None = None
    binaries: str | None = None
    mirror: str | None = None
    timeout_scale: float = 1.0
    behaviour: tuple[str, ...] = ()
    tag: tuple[str, ...] = ()
    changed: Range | None = None
    shard: tuple[int, int] | None = None
    feature_gates: dict[str, bool] = field(default_factory=dict)
    component_flag: dict[str, dict[str, str]] = field(default_factory=dict)
    node_version: Version | None = None
    known: tuple[Path, ...] = ()
    baseline: tuple[Path, ...] = ()
    report: Path | None = None
    strict: bool = False
    keep: bool = False
    max_clusters: int | None = None
    timeout: int | None = None

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> "Options":
        """`values` holds them by key, as flags and pytest's configuration give them."""
        binaries, report = reading.text(values, "binaries"), reading.text(values, "report")
        return cls(
            version=tuple(parse_selectors(reading.words(values, "version"))),
            backend=flags.backend_name(reading.text(values, "backend")),
            context=reading.text(values, "context"),
            image=reading.text(values, "image"),
            allow_cluster_changes=reading.switch(values, "allow_cluster_changes"),
            allow_long_waits=reading.switch(values, "allow_long_waits"),
            node_image=reading.text(values, "node_image"),
            binaries=str(Path(binaries).resolve()) if binaries else None,
            mirror=reading.text(values, "mirror"),
            timeout_scale=reading.factor(values, "timeout_scale"),
            behaviour=reading.names(values, "behaviour"),
            tag=tuple(map(str.lower, reading.names(values, "tag"))),
            changed=reading.span(values, "changed"),
            shard=reading.shard(values, "shard"),
            feature_gates=parse_gates(reading.words(values, "feature_gates")),
            component_flag=parse_component_flags(reading.texts(values, "component_flag")),
            node_version=next(map(parse_testable, reading.words(values, "node_version")), None),
            known=tuple(map(Path, reading.texts(values, "known"))),
            baseline=tuple(map(Path, reading.texts(values, "baseline"))),
            report=Path(report) if report else None,
            strict=reading.switch(values, "strict"),
            keep=reading.switch(values, "keep"),
            max_clusters=reading.count(values, "max_clusters"),
            timeout=reading.count(values, "timeout"),
        )

    def __post_init__(self) -> None:
        _ = self.setup  # it refuses an unknown component

    @property
    def setup(self) -> Setup:
        return Setup(gates=self.feature_gates, flags=self.component_flag)

    @property
    def names_a_cluster(self) -> bool:
        return flags.names_a_cluster(vars(self))

    def to_argv(self) -> list[str]:
        """The flags that give this value again, as for a pytest of its own."""
        spelt: dict[str, Any] = vars(self) | {
            "shard": self.shard and "{}/{}".format(*self.shard),
            "timeout_scale": f"{self.timeout_scale:.24f}",
            "feature_gates": format_switches(self.feature_gates),
            "component_flag": tuple(
                f"{component}:{name}={value}"
                for component, own in self.component_flag.items()
                for name, value in own.items()
            ),
        }
        default = Options()
        return [
            option.flag if value is True else f"{option.flag}={value}"
            for option in flags.OPTIONS
            if getattr(self, option.key) != getattr(default, option.key)
            for value in (spelt[option.key] if option.repeated and option is not flags.GATES else [spelt[option.key]])
        ]
