"""Whole-process time and memory, against `python -c "import yfinance"` in the same run.

Run `python benchmarks/startup.py DATA`, where DATA is the folder of recorded market data. It exits
1 if a target is missed.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROUNDS = 9
COPIES = 10
MOST_MEGABYTES = 250
BASELINE = "import yfinance"
SPY = "analyze SPY from its CSV"
LARGER = f"{COPIES}x its contracts"
TARGETS = {"--help": 0.3, "analyze DEMO": 1.25, "replay of the SPY run": 1.25, SPY: 2.0}

# In a process of its own: a child's peak memory starts from its parent's.
ENLARGE = """
import sys, pandas as pd
chain = pd.read_csv(sys.argv[1])
copies = []
for step in range(int(sys.argv[3])):
    strike = chain.strike + step / 100
    digits = (strike * 1000).round().astype(int).astype(str).str.zfill(8)
    symbol = chain.contractSymbol.str[:-8] + digits
    copies.append(chain.assign(strike=strike, contractSymbol=symbol))
pd.concat(copies).to_csv(sys.argv[2], index=False)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(arguments: list[object]) -> Cost:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {arguments}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def commands(data: Path, folder: Path) -> dict[str, list[object]]:
    chain, larger = data / "chains/2026-02-11/SPY.csv.gz", folder / "SPY.csv.gz"
    run(["-c", ENLARGE, chain, larger, COPIES])  # each strike again, a cent higher
    program, view = ["-m", "optagent"], ["--view", "bullish", "--max-loss", 500]
    spy = [*program, "analyze", "SPY", *view, "--prices", data / "prices/SPY.csv"]
    spy += ["--as-of", "2026-02-11T11:20", "--chain"]
    return {
        BASELINE: ["-c", BASELINE],
        "--help": [*program, "--help"],
        "analyze DEMO": [*program, "analyze", "DEMO", *view],
        SPY: [*spy, chain],
        "replay of the SPY run": [*program, "replay", "last"],
        LARGER: [*spy, larger],
    }


def measure(work: dict[str, list[object]]) -> dict[str, Cost]:
    """Interleaved, so that a busy moment falls on all alike. The first round only warms up."""
    rounds = [{name: run(line) for name, line in work.items()} for _ in range(ROUNDS + 1)][1:]
    return {
        name: Cost(
            statistics.median(costs[name].seconds for costs in rounds),
            max(costs[name].megabytes for costs in rounds),
        )
        for name in work
    }


def main(data: Path) -> bool:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each run would time the compiler
    with tempfile.TemporaryDirectory() as folder:
        os.environ["OPTAGENT_HOME"] = folder
        costs = measure(commands(data, Path(folder)))
    limits = {name: (BASELINE, most) for name, most in TARGETS.items()} | {LARGER: (SPY, COPIES)}
    met = True
    for name, cost in costs.items():
        line = f"{name:<26}{cost.seconds:6.2f} s {cost.megabytes:5.0f} MB"
        if name in limits:
            against, most = limits[name]
            ratio = cost.seconds / costs[against].seconds
            missed = ratio > most or (name == SPY and cost.megabytes > MOST_MEGABYTES)
            line += f"  {ratio:.2f}x {against} (at most {most}){'  MISSED' * missed}"
            met &= not missed
        print(line)
    return met


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(0 if main(Path(sys.argv[1])) else 1)
