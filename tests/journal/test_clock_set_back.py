"""The latest run is the one that began last, whatever the clock says."""

import time

from mam_invoke.journal.store import Store


def begin(store):
    run = store.new()
    run.folder.mkdir(parents=True)
    run.journal.write_text("{}\n")
    return run.id


def test_runs_keep_their_order_when_the_clock_is_set_back(tmp_path, monkeypatch):
    store, real_time = Store(tmp_path / ".mam"), time.time
    with monkeypatch.context() as ahead:
        ahead.setattr(time, "time", lambda: real_time() + 3600)
        begun = [begin(store)]
    begun += [begin(store), begin(store)]
    assert [run.id for run in store.newest_first()] == begun[::-1]
    assert store.find(None).id == begun[-1]
