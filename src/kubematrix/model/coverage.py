"""How much of what changed in a release has a behaviour."""

import msgspec


class Figure(msgspec.Struct, frozen=True, kw_only=True):
    """Counts of gates that flipped or went, kinds that are no longer served, and flags that went."""

    before: str
    after: str
    """Both minors. They are further apart than one where no release between them could be read."""
    covered: int = 0
    unobservable: int = 0
    missing: int = 0

    def __str__(self) -> str:
        total = self.covered + self.unobservable + self.missing
        return (
            f"Of the {total} changes to gates, APIs and flags from {self.before} to {self.after}, the bundled "
            f"behaviours cover {self.covered}; {self.unobservable} can't be observed, and {self.missing} have no test."
        )
