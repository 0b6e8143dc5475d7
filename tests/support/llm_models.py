"""Scripted models for `LlmServer`. Like real ones, they know only what the request holds."""

import json
import re


def shown(seen):
    """Each fact in the prompt's tables by id, with its value as written there."""
    return dict(re.findall(r"^([\w.]+) \| ([^|\n]*[^|\n ])", seen.prompt, re.MULTILINE))


def outside(seen):
    """The items of the prompt's data block."""
    block = re.search(r"^<data>\n(.*)\n</data>$", seen.prompt, re.DOTALL | re.MULTILINE)
    return [json.loads(line) for line in block[1].splitlines()] if block else []


def said(text, *facts):
    return {"text": text, "facts": list(facts)}


def first_candidate(seen):
    return next(name for name in shown(seen) if name.endswith(".symbol")).removesuffix(".symbol")


def proposal(seen, pick=None):
    facts, pick = shown(seen), pick or first_candidate(seen)
    own = {name.partition(".")[2]: value for name, value in facts.items() if name.startswith(pick)}
    return {
        "action": "LONG_CALL" if pick.startswith("call") else "LONG_PUT",
        "contract": own["symbol"],
        "confidence": 0.55,
        "claims": [
            said(
                f"The share is at {facts['spot']}, with at-the-money IV of {facts['atm_iv']}.",
                "spot",
                "atm_iv",
            ),
            said(
                f"It costs {own['ask']} and has {own['dte']} to run.", f"{pick}.ask", f"{pick}.dte"
            ),
        ],
        "risks": [said(f"All of the {own['max_loss']} can be lost.", f"{pick}.max_loss")],
    }


def reading(seen, stance="bullish", confidence=0.6):
    name, value = next(iter(shown(seen).items()))
    claims = [said(f"The main reading is {value}.", name)]
    return {"stance": stance, "confidence": confidence, "claims": claims}


def ruling(seen, veto=False):
    name = f"{first_candidate(seen)}.chance_of_profit"
    return {"veto": veto, "reasons": [said(f"The chance of profit is {shown(seen)[name]}.", name)]}


def careful(**departures):
    """Answers every role truthfully, but for the roles given another function or answer."""

    def answer(seen):
        usual = {"proposer": proposal, "risk_officer": ruling}.get(seen.role, reading)
        reply = departures.get(seen.role, usual)
        return reply(seen) if callable(reply) else reply

    return answer


def flat(memo):
    """On one line, so that a sentence can be found wherever it wraps."""
    return " ".join(memo.split())
