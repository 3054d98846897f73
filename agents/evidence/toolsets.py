"""Which tools a brief must not offer, as the client does not have them."""

from ...core.services import Services
from ..lookup.offers import OFFERED_TOOLSETS, TOOLSETS_OFF
from ..record.run import Run
from . import Gathered, Stages


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    off = [name for name in OFFERED_TOOLSETS if not services.settings.offers(name)]
    return Gathered(annex=TOOLSETS_OFF.holding(off) if off else {})
