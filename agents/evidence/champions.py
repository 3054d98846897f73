"""The rules that a person had promoted by the run's instant."""

from ...core.facts import text_fact
from ...core.services import Services
from ...memory.champions import RuleBook
from ..methods.champion_check import CHAMPIONS
from ..record.catalogue import CHAMPION
from ..record.run import Run
from . import Gathered, Stages


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    champions = await services.get(RuleBook).champions(run.as_of.instant)
    if not champions:
        return Gathered()
    facts = [
        text_fact(
            CHAMPION.member(family=each.rule.family),
            f"Binding rule: {each.rule}",
            f"{each.rule.id}, promoted by the user",
            each.since.date(),
        )
        for each in champions
    ]
    return Gathered(facts, annex=CHAMPIONS.holding([each.rule for each in champions]))
