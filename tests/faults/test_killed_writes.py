"""A process that is really killed, at every point of an append."""

import itertools
import os
import resource
import signal
import sys

import pytest

from optagent.store.ledger import Ledger
from optagent.store.verify import verify
from tests.support.ledgers import ledger_on, verdict_row

DAY = "2026-02-11"


def append_in_child(home, prepare, memo):
    """How the child ended: 0, or minus the signal that killed it."""
    child = os.fork()
    if child == 0:
        try:
            prepare()
            ledger_on(home, DAY).append(verdict_row(), {"memo": memo})
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def assert_recovers(home, earlier):
    later = ledger_on(home, DAY).append(verdict_row(), {"memo": "later"})
    records = list(Ledger(home).records())
    assert (records[0].row, records[-1].row) == (earlier, later)
    assert all(record.payloads["memo"] for record in records)
    harms = [problem.harm for problem in verify(Ledger(home)).problems]
    assert harms in ([], ["torn_line"])
    return harms


def kill_at_line(count):
    seen = itertools.count()

    def trace(frame, event, _):
        if not frame.f_globals["__name__"].endswith(
            ("store.ledger", "store.lines", "store.atomic")
        ):
            return None
        if event == "line" and next(seen) == count:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    return lambda: sys.settrace(trace)


def kill_at_byte(size):
    """The kernel writes a file up to this size, then ends the process."""

    def prepare():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return prepare


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
class TestAKillLosesNoEarlierRow:
    def test_before_any_line_of_the_code(self, tmp_path):
        for count in itertools.count():
            home = tmp_path / str(count)
            earlier = ledger_on(home, DAY).append(verdict_row(), {"memo": "earlier"})
            status = append_in_child(home, kill_at_line(count), "killed")
            assert assert_recovers(home, earlier) == []
            if status != -signal.SIGKILL:
                break
        assert (status, count > 50) == (0, True)

    def test_after_any_byte_of_the_row(self, home):
        earlier = ledger_on(home, DAY).append(verdict_row(), {"memo": "earlier"})
        (path,) = Ledger(home).files()
        before, torn = path.read_bytes(), 0
        for written in itertools.count():
            path.write_bytes(before)
            status = append_in_child(home, kill_at_byte(len(before) + written), "killed")
            torn += len(assert_recovers(home, earlier))
            if status != -signal.SIGXFSZ:
                break
        assert status == 0
        assert torn == written - 2  # all but nothing written, and only the line's end unwritten

    @pytest.mark.parametrize("size", [0, 1, 5000])
    def test_in_the_middle_of_a_payload(self, home, size):
        earlier = ledger_on(home, DAY).append(verdict_row(), {"memo": "earlier"})
        memo = str(7**4000) + str(3**8000) + str(11**4000)
        assert append_in_child(home, kill_at_byte(size), memo) == -signal.SIGXFSZ
        assert len(list(home.rglob("*.json.gz"))) == 1
        assert assert_recovers(home, earlier) == []
