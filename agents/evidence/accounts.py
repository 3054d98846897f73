"""A warning that the accounts may be a quarter behind the price."""

from ...core.services import Services
from ..methods.missing import unseen_results
from ..record.run import Run
from . import Gathered, Stages


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    return Gathered(warnings=[warning] if (warning := unseen_results(run)) else [])
