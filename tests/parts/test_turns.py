import pytest

from kubematrix.model.errors import ClusterError
from kubematrix.parts import turns


def test_there_is_a_turn_for_each_core_and_a_failed_start_gives_its_own_back(empty_cache, monkeypatch):
    monkeypatch.setattr(turns, "cores", lambda: 2)
    monkeypatch.setattr(turns, "_WAIT_SECONDS", 0)
    with turns.turn_to_start():
        with pytest.raises(KeyError), turns.turn_to_start():
            with pytest.raises(ClusterError, match="all are taken"), turns.turn_to_start():
                pass
            raise KeyError
        with turns.turn_to_start():
            pass
