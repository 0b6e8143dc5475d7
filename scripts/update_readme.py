"""Put today's demo memo into the README. A test fails when the two differ."""

import os
import re
import tempfile
from pathlib import Path

import optagent

README = Path(__file__).parents[1] / "README.md"

with tempfile.TemporaryDirectory() as empty_home:
    os.environ["OPTAGENT_HOME"] = empty_home
    memo = optagent.analyze("DEMO", view="bullish", max_loss=500).memo
text = README.read_text(encoding="utf-8")
text = re.sub(r"(?<=```text\n).*?(?=```)", lambda _: memo, text, count=1, flags=re.DOTALL)
README.write_text(text, encoding="utf-8")
