"""Whether the researcher may search the web. The search itself comes with that stage."""

from ...core.services import Services
from ..lookup.web_log import WEB_LOG, WebLog, gate
from ..record.run import Run
from . import Gathered, Stages


async def gather(services: Services, run: Run, stages: Stages) -> Gathered:
    log = WebLog(
        outcome=gate(services.settings, run, run.as_of.live),
        max_queries=services.settings.research_search_queries_max,
    )
    return Gathered(annex=WEB_LOG.holding(log))
