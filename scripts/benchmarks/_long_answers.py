"""The parts of an answer at the size limit: formulas, and texts that are dense with figures.

The true texts are worded for a stock that has fallen below its averages.
"""

import random
from typing import Any

from tickerdesk.agents.record.run import Run

_CITED = ("close", "sma_50", "close_vs_sma_50_pct", "return_1m_pct", "rsi_14", "atr_14")
_TRUE_CLAUSES = (
    "at ${close} the stock is {close_vs_sma_50_pct}% below its 50-day average",
    "the close of {close} is under the 50-day average of {sma_50}",
    "the price is ${gap} below the 50-day average",
    "the close is {ranges} ATRs below the 50-day average of ${sma_50}",
    "the stock fell {return_1m_pct}% over the past month",
    "the one-month return is -{return_1m_pct}%",
    "RSI of {rsi_14} is above 30",
    "RSI is {rsi_14}",
    "the 50-day average is above the close",
    "the ATR is ${atr_14}",
)


def formula(dice: random.Random) -> str:
    return " + ".join(" / ".join(dice.sample(("close", "sma_50", "sma_20"), 2)) for _ in range(11))


def true_text(run: Run, dice: random.Random, length: int) -> dict[str, Any]:
    sizes = {fact_id: abs(run.facts[fact_id].value or 0) for fact_id in _CITED}
    sizes["gap"] = sizes["sma_50"] - sizes["close"]
    sizes["ranges"] = sizes["gap"] / sizes["atr_14"]
    text, misses = "", 0
    while misses < 10:
        figures = {name: f"{size:.{dice.randint(1, 2)}f}" for name, size in sizes.items()}
        figures["ranges"] = f"{sizes['ranges']:.2f}"
        first, *others = dice.sample(_TRUE_CLAUSES, dice.randint(1, 3) if misses else 3)
        joined = first + "".join(dice.choice((", and ", ", while ", "; ")) + c for c in others)
        sentence = joined.format(**figures)
        if len(text) + len(sentence) < length:
            text += f"{sentence[0].upper()}{sentence[1:]}. "
        else:
            misses += 1
    return {"text": text.strip(), "facts": dice.sample(_CITED, len(_CITED))}


def false_text(run: Run, dice: random.Random, length: int) -> dict[str, Any]:
    sentences = (
        f"At ${dice.uniform(150, 260):.2f} the stock is {dice.uniform(1, 30):.1f}% below its "
        f"50-day average and fell {dice.randint(2, 40)}% over the past month, while RSI of "
        f"{dice.uniform(20, 80):.1f} is above 30 and margins widened. "
        for _ in range(length // 100)
    )
    numbers = [fact.id for fact in run.on_topic("market")]
    return {"text": "".join(sentences)[:length], "facts": [*dice.sample(numbers, 5), "news.1"]}
