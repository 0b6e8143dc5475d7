import gzip
import json

import pytest

from optagent.store import lines
from optagent.store.verify import verify
from tests.support.ledgers import ledger_on, verdict_row


@pytest.fixture
def ledger(home):
    ledger = ledger_on(home, "2026-02-11")
    for number in range(4):
        ledger.append(verdict_row(), {"settings": {"fee": 0.65}, "memo": f"memo {number}"})
    return ledger


@pytest.fixture
def ids(ledger):
    return [row["run_id"] for row in ledger.rows()]


def rewrite(ledger, change):
    (path,) = ledger.files()
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def harms(ledger):
    return [(found.harm, found.line, found.run_ids) for found in verify(ledger).problems]


def test_a_sound_ledger_is_counted(ledger):
    found = verify(ledger)
    assert (found.files, found.rows, found.payloads, found.problems) == (1, 4, 5, [])


def test_windows_line_ends_and_blank_lines_are_no_damage(ledger):
    rewrite(ledger, lambda rows: [row[:-1] + b"\r\n\r\n" for row in rows])
    ledger.append(verdict_row(), {})
    assert harms(ledger) == []


def test_a_change_to_any_byte_of_a_row_is_found_on_its_line_alone(ledger):
    (path,) = ledger.files()
    first, second, *rest = path.read_bytes().splitlines(keepends=True)
    for place in range(len(second) - 1):
        changed = second[:place] + bytes([second[place] ^ 1]) + second[place + 1 :]
        path.write_bytes(b"".join([first, changed, *rest]))
        assert [line for _, line, _ in harms(ledger)] == [2]


def test_a_row_saved_again_by_a_json_tool_is_named(ledger, ids):
    rewrite(
        ledger, lambda rows: [rows[0], f"{json.dumps(json.loads(rows[1]))}\n".encode(), *rows[2:]]
    )
    assert harms(ledger) == [("edited_row", 2, [ids[1]])]


@pytest.mark.parametrize(
    ("order", "broken"),
    [((1, 2, 3), [1]), ((0, 2, 3), [2]), ((0, 1, 1, 2, 3), [1]), ((0, 1, 3, 2), [3, 2])],
    ids=["first removed", "middle removed", "repeated", "swapped"],
)
def test_a_removed_repeated_or_moved_row_breaks_the_chain(ledger, ids, order, broken):
    rewrite(ledger, lambda rows: [rows[number] for number in order])
    found = [(harm, runs) for harm, _, runs in harms(ledger)]
    assert found == [("broken_chain", [ids[number]]) for number in broken]


def test_a_row_edited_and_hashed_again_is_named_by_the_next(ledger, ids):
    (path,) = ledger.files()
    first, second, *rest = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(first)
    row = json.loads(second) | {"ticker": "AAPL"}
    del row["hash"]
    lines.append_sealed(path, row)
    rewrite(ledger, lambda rows: rows + rest)
    (problem,) = verify(ledger).problems
    assert (problem.harm, problem.line) == ("broken_chain", 3)
    assert ids[1] in problem.detail


def test_a_torn_line_costs_no_other_row_and_can_be_deleted(ledger, ids):
    rewrite(ledger, lambda rows: [*rows[:3], rows[3][:200]])
    ledger.append(verdict_row(), {})
    assert harms(ledger) == [("torn_line", 4, [ids[3]])]
    assert verify(ledger).rows == 4
    rewrite(ledger, lambda rows: rows[:3] + rows[4:])
    assert harms(ledger) == []


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda path: path.write_bytes(gzip.compress(b'{"fee":0}')), "was edited"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "cannot be read"),
        (lambda path: path.write_bytes(b'{"fee":0.65}'), "cannot be read"),
        (lambda path: path.unlink(), "is missing"),
    ],
)
def test_a_damaged_payload_is_named_once_with_every_run_that_needs_it(ledger, ids, damage, said):
    path = ledger.payloads.path(ledger.load("last").row["payloads"]["settings"])
    damage(path)
    (problem,) = verify(ledger).problems
    assert problem.run_ids == ids
    assert f"settings: {path} {said}" in problem.detail


def test_the_payloads_of_a_shortened_row_are_checked(ledger):
    row = ledger.append(verdict_row(), {f"bars{number}": number for number in range(500)})
    assert b"bars499" not in ledger.files()[0].read_bytes()
    ledger.payloads.path(row["payloads"]["bars499"]).unlink()
    assert harms(ledger) == [("payload", 5, [row["run_id"]])]


def test_a_renamed_or_unreadable_file_is_named(ledger):
    (path,) = ledger.files()
    path.rename(path.with_stem("2026-02-12"))
    path.mkdir()
    assert [harm for harm, _, _ in harms(ledger)] == ["unreadable"] + ["misfiled_row"] * 4
