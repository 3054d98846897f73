"""The checker: its rates on labelled claims, chance passes in prose, and its speed.

Usage: TICKERDESK_TEST_DATA=<folder> .venv/bin/python scripts/benchmarks/checker.py [FILE ...]

Each FILE holds one JSON object a line: `ticker`, `date` and `options` of a run, the `stage`,
`form` (claim or prose), `text`, the cited `facts`, `label` (true or false) and `kind`. `data`
names the run's folder in _claim_folders.py, and is `stockbench` if left out. With files, only their
rates are printed; with none, those of claims/. Add --errors to list the cases that it got wrong.
"""

import argparse
import asyncio
import random
import statistics
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from _claim_folders import FOLDERS
from _labelled_claims import Judged, evidence_by_stage, judge, opened, read_cases, wilson
from _long_answers import false_text, formula, true_text
from _targets import Targets, forget_settings, unpack_stockbench

from tickerdesk.agents.engine import pipeline
from tickerdesk.agents.engine.checks import refuse_if_broken, verify
from tickerdesk.agents.record.answers import MAX_FORMULAS
from tickerdesk.agents.stages import STAGES
from tickerdesk.core.checks.check import check_prose
from tickerdesk.core.services import Services
from tickerdesk.core.settings import Settings

RUNS = (("UNH", "2025-05-15"), ("AAPL", "2025-04-15"), ("JPM", "2025-05-20"), ("PG", "2025-07-10"))
SENTENCES = (
    "Demand grew {}% in Europe.",
    "The stock rose {}%.",
    "The stock fell {}% this week.",
    "It is {}% below its average.",
    "Margins are {}%.",
    "Revenue grew {}% on the year.",
    "The figure is {}%.",
    "Volatility is near {}%.",
)


def rate(results: list[Judged]) -> tuple[float, str]:
    hits = sum(result.is_flagged for result in results)
    low, high = wilson(hits, len(results))
    return 100 * hits / len(results), f"{hits} of {len(results)}; 95%: {low:.0%} to {high:.0%}"


async def judge_all(files: list[Path], scratch: Path) -> list[Judged]:
    by_folder, results = defaultdict(list), []
    for case in read_cases(files):
        by_folder[case.get("data", "stockbench")].append(case)
    for name, cases in by_folder.items():
        settings = Settings(home=scratch / name / "home", data_dir=FOLDERS[name](scratch / name))
        async with Services(settings) as services:
            results += [result async for result in judge(services, cases)]
    return results


def rates(targets: Targets, results: list[Judged], errors: bool) -> None:
    kept = [result for result in results if result.status != "skipped"]
    print(f"{len(kept)} cases, and {len(results) - len(kept)} skipped for a missing stage or fact.")
    for result in kept if errors else ():
        if result.is_flagged == (case := result.case)["label"]:
            why = result.reason if case["label"] else case.get("why", "")
            print(f"{case['kind']} {case['ticker']} {case['facts']} {case['text']}\n    {why}")
    for kind in sorted({result.case["kind"] for result in kept}):
        alike = [result for result in kept if result.case["kind"] == kind]
        statuses = dict(Counter(result.status for result in alike).most_common())
        print("{}: {:.0f}% flagged ({}) {}".format(kind, *rate(alike), statuses))
    if false := [result for result in kept if not result.case["label"]]:
        percent, detail = rate(false)
        targets.at_least("False ones caught, %", percent, 70, detail)
    if true := [result for result in kept if result.case["label"]]:
        percent, detail = rate(true)
        targets.at_most("True ones flagged, %", percent, 10, detail)


async def chance(targets: Targets, services: Services) -> None:
    """Every whole percentage, in each sentence, at each stage. A true one counts as a pass."""
    evidence = [e for run in RUNS for e in evidence_by_stage(await opened(services, *run)).values()]
    for most in (10, 99):
        passes = [
            not check_prose(sentence.format(number), each)[1]
            for each in evidence
            for sentence in SENTENCES
            for number in range(1, most + 1)
        ]
        what = f"Whole percentages up to {most} that pass in prose, %"
        targets.at_most(what, 100 * statistics.fmean(passes), 10, f"of {len(passes)}")


async def speed(targets: Targets, services: Services) -> None:
    """The longest answer that is read, full of figures and comparisons, and new each time."""
    run, dice = await opened(services, "AAPL", "2025-04-15"), random.Random(1)
    stage = STAGES["market_analyst"]
    for kind, write, status in (("false", false_text, "withheld"), ("true", true_text, "verified")):
        seconds = []
        for _ in range(21):
            claims = [write(run, dice, 500) | {"direction": "bearish"} for _ in range(8)]
            summary = write(run, dice, 1125)["text"]
            formulas = {f"f{n}": formula(dice) for n in range(MAX_FORMULAS)}
            given = {"stance": "bearish", "confidence": 0.6, "summary": summary, "claims": claims}
            answer = pipeline.parse_answer(stage.name, given | {"formulas": formulas})
            start = time.process_time()
            own = refuse_if_broken(run, stage, answer)
            entry, _ = verify(run, stage, 1, answer, "client", None, own)
            seconds.append(time.process_time() - start)
            for check in entry.checks:
                if check.status != status and (kind == "true" or check.field == "claims"):
                    sys.exit(f"Not {status}: {entry.text_of(check)} {check.reason}")
        what = f"CPU milliseconds to check a {kind} answer at the size limit"
        detail = f"first {1000 * seconds[0]:.0f}"
        targets.at_most(what, 1000 * statistics.median(seconds), 50, detail)


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--errors", action="store_true")
    arguments, targets = parser.parse_args(), Targets()
    forget_settings()
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.files:
            data, _ = unpack_stockbench(Path(scratch, "plain"))
            async with Services(Settings(home=Path(scratch, "home"), data_dir=data)) as services:
                await speed(targets, services)
                await chance(targets, services)
        files = arguments.files or sorted((Path(__file__).parent / "claims").glob("*.jsonl"))
        rates(targets, await judge_all(files, Path(scratch)), arguments.errors)
    return targets.exit_code


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
