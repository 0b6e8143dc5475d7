"""`run --every`: cycles in market hours, and a loss watchdog between them."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from optagent import toolkit
from optdesk import kill_switch
from optdesk.clocks import Clock
from optdesk.cycle import Cycle
from optdesk.decisions import CycleRecord
from optdesk.desk import Desk, clock_of, open_desk
from optdesk.errors import DeskError
from optdesk.home import Home
from optdesk.policy_file import load_policy

_INTERVAL = re.compile(
    r"(\d{1,6}(?:\.\d+)?) *(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)"
)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def parse_interval(text: str) -> timedelta:
    found = _INTERVAL.fullmatch(text.strip().lower())
    seconds = float(found[1]) * _UNIT_SECONDS[found[2][0]] if found else 0
    if not 1 <= seconds <= 7 * 86_400:
        typed = toolkit.plain(text, 20)
        raise DeskError("argument", f"--every: '{typed}' is not a time from 1s to 7d, such as 30m.")
    return timedelta(seconds=seconds)


def run_every(
    home: Home, interval: timedelta, cycle: Callable[[Desk], CycleRecord], pace: Clock
) -> Iterator[CycleRecord | str]:
    """Yield each cycle, and a notice whenever the reason for waiting changes. It never ends."""
    due, said = pace.now(), None
    pause = load_policy(home).orders.watchdog_seconds
    while True:
        notice, began = None, pace.now()
        try:
            policy = load_policy(home)
            pause = policy.orders.watchdog_seconds
            clock = clock_of(policy) if policy.clock == "demo" else pace
            if not (notice := _reason_to_wait(home, clock.now())):
                with open_desk(home, clock) as desk:
                    Cycle(desk, ()).watch()
                    if began >= due:
                        due = began + interval
                        yield cycle(desk)
        except DeskError as error:
            notice = f"No trading, because of {error.rule}: {error}"
        if notice and notice != said:
            yield notice
        said = notice
        until_due = (due - pace.now()).total_seconds()
        pace.sleep(pause if notice else max(min(pause, until_due), 0))


def _reason_to_wait(home: Home, now: datetime) -> str | None:
    if reason := kill_switch.halted(home):
        return f"Halted: {reason}. Waiting for `optdesk resume`."
    if not toolkit.is_open(now):
        return f"The market is shut. Waiting until {toolkit.clock(toolkit.next_open(now))}."
    return None
