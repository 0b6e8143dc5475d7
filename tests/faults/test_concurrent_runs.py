"""Many processes with one home."""

import json
import multiprocessing

import pytest

from optagent.store.ledger import Ledger
from optagent.store.verify import verify
from tests.support.ledgers import ledger_on, verdict_row
from tests.support.processes import finish, start
from tests.support.runs import cli

PROCESSES = 16


def test_16_runs_at_once_give_16_whole_rows(home):
    arguments = ["analyze", "DEMO", "--view", "bullish", "--json", "--max-loss"]
    running = [start(*arguments, 500 + number) for number in range(PROCESSES)]
    ended = [finish(process) for process in running]
    assert {(run.status, run.err) for run in ended} == {(0, "")}

    printed = sorted(run.out for run in ended)
    recorded = [line for path in Ledger(home).files() for line in path.read_text().splitlines(True)]
    assert sorted(recorded) == printed
    run_ids = {json.loads(line)["run_id"] for line in recorded}
    assert len(run_ids) == PROCESSES
    assert cli("ledger", "verify").status == 0
    assert cli("replay", *run_ids).out.count(": same\n") == PROCESSES


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_appends_at_the_same_instant_keep_the_chain_of_hashes(home):
    """Whole runs seldom meet at the lock. These all do, and all store the same new payload."""
    forks, rounds = multiprocessing.get_context("fork"), 5
    together = forks.Barrier(PROCESSES, timeout=120)

    def append(writer):
        for turn in range(rounds):
            together.wait()
            ledger_on(home, "2026-02-11").append(verdict_row(writer=writer), {"memo": turn})

    writers = [forks.Process(target=append, args=[number]) for number in range(PROCESSES)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()

    written = [(each.row["writer"], each.payloads["memo"]) for each in Ledger(home).records()]
    assert sorted(written) == [(n, turn) for n in range(PROCESSES) for turn in range(rounds)]
    assert not verify(Ledger(home)).problems
