"""The program as a process of its own."""

import os
import subprocess
import sys

from tests.support.runs import Finished

PROGRAM = [sys.executable, "-m", "optagent"]
MEMO = ["analyze", "DEMO", "--view", "bullish", "--max-loss", "500"]
SCREEN = ["screen", "--strategy", "oversold_rebound", "--universe", "demo"]


def start(*arguments, program=PROGRAM, variables=None, **options):
    """Output is buffered, as it is for a user. The options are those of `Popen`."""
    environment = {**os.environ, "PYTHONUNBUFFERED": "", **(variables or {})}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
    return subprocess.Popen([*program, *map(str, arguments)], env=environment, **options)


def finish(process):
    try:
        out, err = process.communicate(timeout=300)
    finally:
        process.kill()
    return Finished(process.returncode, out, err)


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def after(statements):
    """The program, in a Python that has first run these."""
    launch = "import runpy; runpy.run_module('optagent', run_name='__main__')"
    return [sys.executable, "-c", f"{statements}\n{launch}"]
