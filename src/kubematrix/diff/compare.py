"""Compares two sides. What either could not see is named as a gap, and is never taken for a change."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from kubematrix.backends.selection import extrapolation_notes
from kubematrix.diff.model import FORMAT, HIDDEN, NOT_SHOWN, Change, Diff, Facts, Gap, Harm, Seen, Side, Snapshot
from kubematrix.diff.topics import DISCOVERED, TOPICS
from kubematrix.model.changes import Sighting, retires_gates, shift_between


def compare(before: Side, after: Side) -> Diff:
    diff = Diff(format=FORMAT, complete=False, compared=[], changes=[], gaps=[], before=before, after=after)
    _compare_behaviours(diff)
    _compare_snapshots(diff)
    diff.complete = bool(diff.compared) and not (before.problems or after.problems)
    for change in diff.changes:
        change.harm = _harm(change) if change.breaking else None
    order = list(TOPICS)
    kinds = ("removed", "changed", "added")
    # A gate that is switched matters more than one that is only promoted.
    diff.changes.sort(key=lambda c: (order.index(c.topic), not c.breaking, kinds.index(c.kind), c.aspect == "stage"))
    return diff


def _harm(change: Change) -> Harm:
    if change.topic == "behaviours" and change.subject.startswith("components/"):
        return "gates" if retires_gates(change.subject) else "settings"
    return TOPICS[change.topic].harm


def labels(before: Side, after: Side) -> tuple[str, str]:
    """The shortest names that tell the sides apart."""
    for names in (
        [side.version + " (existing)" * (side.backend == "existing") for side in (before, after)],
        [f"{side.version} ({side.context or side.backend})" for side in (before, after)],
    ):
        if names[0] != names[1]:
            return names[0], names[1]
    return f"{before.version} (first)", f"{after.version} (second)"


def _sides(diff: Diff) -> list[tuple[str, Side]]:
    return list(zip(labels(diff.before, diff.after), (diff.before, diff.after), strict=True))


def _compare_behaviours(diff: Diff) -> None:
    old, new = diff.before.behaviours, diff.after.behaviours
    if old is None or new is None:
        lacking = [label for label, side in _sides(diff) if side.behaviours is None]
        where = f" on {lacking[0]}" if len(lacking) == 1 else ""
        diff.gaps.append(Gap(topic="behaviours", reason=f"they were not run{where}"))
        return
    diff.notes += extrapolation_notes([diff.before.version, diff.after.version])
    for id in sorted(old.keys() | new.keys()):
        unseen = defaultdict(list)
        for label, side in _sides(diff):
            seen = (side.behaviours or {}).get(id)
            reason = (seen.reason or seen.outcome).partition("\n")[0] if seen else "it has no result"
            if not seen or not _sighting(seen).is_verdict:
                unseen[reason].append(label)
            elif seen.outcome == "fail":
                diff.notes.append(f"{id} fails on {label}: {reason}")
        for reason, where_unseen in unseen.items():
            diff.gaps.append(Gap(topic="behaviours", prefix=id, reason=f"on {' and '.join(where_unseen)}: {reason}"))
        if not unseen:
            diff.compared = ["behaviours"]
            diff.changes += _behaviour_change(id, old[id], new[id])


def _behaviour_change(id: str, old: Seen, new: Seen) -> Iterator[Change]:
    shift = shift_between(_sighting(old), _sighting(new), arrival_breaks=new.breaking)
    if shift is None:
        return
    caveats = [(name, word) for name, seen in (("first", old), ("second", new)) for word in seen.caveats]
    yield Change(
        topic="behaviours",
        kind=shift.kind,
        subject=id,
        before=str(_sighting(old)),
        after=str(_sighting(new)),
        breaking=shift.breaking,
        note=" ".join([new.must or old.must, *(f"({word} on the {name} side)" for name, word in caveats)]),
        # A remedy is for the behaviour's arrival. It would mislead on the way back.
        remedy=new.remedy if new.observed == "present" else "",
    )


def _sighting(seen: Seen) -> Sighting:
    return Sighting(seen.outcome, seen.observed)


def _compare_snapshots(diff: Diff) -> None:
    old, new = diff.before.snapshot, diff.after.snapshot
    if old is None or new is None:
        lacking = " and ".join(label for label, side in _sides(diff) if side.snapshot is None)
        reason = f"there is no stored diff or live cluster of {lacking} to discover them from"
        diff.gaps += [Gap(topic=topic, reason=reason) for topic in DISCOVERED if topic != "listed-gates"]
        return
    common = [topic for topic in DISCOVERED if topic in old.facts and topic in new.facts]
    # The metrics show every gate, but only from 1.26. The programs' help is the fallback.
    unused = "gates" if "listed-gates" in common and "gates" not in common else "listed-gates"
    for topic in (topic for topic in DISCOVERED if topic != unused):
        gaps = defaultdict(list)
        for label, snapshot in zip(labels(diff.before, diff.after), (old, new), strict=True):
            for gap in (gap for gap in snapshot.gaps if gap.topic == topic):
                gaps[gap].append(label)
        diff.gaps += [replace(gap, reason=f"on {' and '.join(where)}: {gap.reason}") for gap, where in gaps.items()]
        if topic in common:
            diff.compared.append(topic)
            facts = _comparable_flags(old, new) if topic == "flags" else (old.facts[topic], new.facts[topic])
            found = _differences(topic, *facts)
            diff.changes += [change for change in found if not any(gap.covers(change.subject) for gap in gaps)]
        elif not gaps:
            diff.gaps.append(Gap(topic=topic, reason="a stored side does not have them"))
    _drop_implied(diff)
    for change in diff.changes:
        change.breaking = change.breaking or TOPICS[change.topic].breaks(change)
    changed = {change.topic for change in diff.changes}
    if "listed-gates" in changed:
        diff.notes.append("Before 1.26 only alpha and beta gates can be seen: a removed one may have become stable.")
    if "flags" in changed and not (old.hidden_flags_checked and new.hidden_flags_checked):
        diff.notes.append("A stored side knows only the flags that --help lists: a hidden one counts as not there.")
    if "metrics" in changed and not (old.metrics_checked and new.metrics_checked):
        diff.notes.append("Many metrics appear only once they are used: one that a side lacks may just be idle there.")


def _comparable_flags(old: Snapshot, new: Snapshot) -> tuple[Facts, Facts]:
    """A flag that becomes hidden has not lost its default, and one that a side didn't look for is not new."""
    was, now = dict(old.facts["flags"]), dict(new.facts["flags"])
    for own, other in ((was, now), (now, was)):
        for flag in [flag for flag, aspects in own.items() if aspects == HIDDEN]:
            if flag not in other and not (old.hidden_flags_checked and new.hidden_flags_checked):
                del own[flag]
            elif other.get(flag, HIDDEN) != HIDDEN:
                other[flag] = {"help": "listed"}
    return was, now


def _differences(topic: str, old: Facts, new: Facts) -> Iterator[Change]:
    for subject in sorted(old.keys() | new.keys()):
        if subject in old and subject in new:
            for aspect in sorted(old[subject].keys() | new[subject].keys()):
                was, now = old[subject].get(aspect), new[subject].get(aspect)
                if was != now and not (was and now and NOT_SHOWN in (was, now)):
                    change = Change(topic=topic, kind="changed", subject=subject, aspect=aspect, before=was, after=now)
                    change.kind = "added" if was is None else "removed" if now is None else "changed"
                    yield change
        elif TOPICS[topic].only_common:
            continue
        elif subject in new:
            yield Change(topic=topic, kind="added", subject=subject, after=_summary(new[subject]))
        else:
            yield Change(topic=topic, kind="removed", subject=subject, before=_summary(old[subject]))


def _summary(aspects: dict[str, str]) -> str:
    return "; ".join(f"{aspect}: {value}" for aspect, value in sorted(aspects.items()))


def _drop_implied(diff: Diff) -> None:
    """A subresource goes with its resource, and a field's allowed values with the field."""
    whole = {c.subject for c in diff.changes if c.topic == "resources" and c.aspect is None}
    fields = {(c.subject, c.aspect) for c in diff.changes if c.topic == "fields" and c.kind != "changed"}
    diff.changes = [
        change
        for change in diff.changes
        if not (change.topic == "resources" and change.subject.rpartition("/")[0] in whole)
        and not (change.topic == "values" and (change.subject, change.aspect) in fields)
    ]
