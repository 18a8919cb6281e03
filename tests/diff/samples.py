from kubematrix.diff.model import Side, Snapshot
from kubematrix.diff.topics import DISCOVERED


def side(version, gaps=(), without=(), **facts):
    """A made-up side that has every discovered topic but those in `without`."""
    facts = {topic: facts.get(topic.replace("-", "_"), {}) for topic in DISCOVERED if topic not in without}
    return Side(version=version, backend="native", snapshot=Snapshot(facts=facts, gaps=list(gaps)))
