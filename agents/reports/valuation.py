"""What a run knew of a company's worth: multiples, what the price assumes, and scenarios."""

from dataclasses import dataclass

from ...core.facts import Fact
from ...market.catalogue import fundamentals, valuation
from ...market.company.mechanical_cases import is_mechanical
from ..record.run import Run
from ..stages.shared.worth import comparisons, scenario_facts

_COLUMNS = ("At the close", "Own median", "Own percentile", "Peers' median")
_PRICED_IN = {
    valuation.IMPLIED_GROWTH: "The price implies growth of",
    valuation.IMPLIED_RETURN_ON_EQUITY: "The price implies a return on equity of",
    fundamentals.PE_NORMALISED: "The normalised P/E is",
}


@dataclass(frozen=True)
class Multiples:
    """The table has no column that is empty, and no row with nothing to compare with."""

    columns: list[str]
    compared: dict[str, list[Fact | None]]
    alone: dict[str, Fact]


@dataclass(frozen=True)
class Scenario:
    name: str
    value: Fact
    upside: Fact | None


def multiples(run: Run) -> Multiples:
    compared, alone = {}, {}
    for key, name in valuation.COMPARED.items():
        if (now := run.facts.get(key)) is None:
            continue
        own = (valuation.OWN_MEDIAN[key], valuation.OWN_PERCENTILE[key])
        peers = next((fact for fact in comparisons(run, key) if fact.id not in own), None)
        if any(yardsticks := [*map(run.facts.get, own), peers]):
            compared[name] = [now, *yardsticks]
        else:
            alone[name] = now
    used = [at for at in range(len(_COLUMNS)) if any(row[at] for row in compared.values())]
    rows = {name: [row[at] for at in used] for name, row in compared.items()}
    return Multiples([_COLUMNS[at] for at in used], rows, alone)


def priced_in(run: Run) -> dict[str, Fact]:
    """By the words that lead to its value and its note."""
    return {words: fact for key, words in _PRICED_IN.items() for fact in run.pick(key)}


def scenarios(run: Run) -> list[Scenario]:
    """Those that the deciding stages read, lowest first."""
    found = []
    for fact in scenario_facts(run):
        if valuation.SCENARIO_VALUE.includes(fact.id):
            name = fact.id.split(".")[1]
            upside = run.facts.get(valuation.SCENARIO_UPSIDE.member(name=name))
            found.append(Scenario(name.replace("_", " ").capitalize(), fact, upside))
    return sorted(found, key=lambda scenario: scenario.value.value or 0)


def whose(found: list[Scenario]) -> str:
    """Says who made the scenarios' assumptions."""
    if any(is_mechanical(each.value) for each in found):
        return (
            "Mechanical cases only extend the company's own past growth and margins by a fixed "
            "rule. They are nobody's forecast."
        )
    return "The assumptions are the client's, and are not checked. The server did the arithmetic."
