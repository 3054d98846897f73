"""The work that tools hand to the background, and a job as a tool's reply."""

import json
from collections.abc import Mapping
from typing import ClassVar

from ..core.errors import DeskError
from ..core.storage.jobs import Job, JobQueue
from .toolkit import Reply


class Jobs(JobQueue):
    # The names are stored in jobs.db, so they never change.
    work: ClassVar[Mapping[str, str]] = {
        "backtest": "tickerdesk.bench.backtest.job:backtest",
        "document_index": "tickerdesk.knowledge.documents.queries:index_job",
        "journal_import": "tickerdesk.journal.statements.importing:import_job",
        "review_step": "tickerdesk.review.jobs:answer",
        "rule_evaluation": "tickerdesk.review.jobs:assess",
        "screen": "tickerdesk.server.tools.research.screen:screen_job",
        "wiki_ingest": "tickerdesk.knowledge.ingest:ingest_job",
    }
    # Format 1 stored these paths in place of names. They stay as they are when code moves.
    aliases: ClassVar[Mapping[str, str]] = {
        "tickerdesk.bench.backtest.job:backtest": "backtest",
        "tickerdesk.server.tools.journal:importing": "journal_import",
        "tickerdesk.review.jobs:answer": "review_step",
        "tickerdesk.review.jobs:assess": "rule_evaluation",
        "tickerdesk.knowledge.ingest:ingest_job": "wiki_ingest",
    }


def job_reply(job: Job) -> Reply:
    """A finished job's `text`, if its result has one, is the readable part of the reply."""
    if job.status == "failed":
        raise DeskError(job.error)
    head = {"job_id": job.job_id, "status": job.status}
    if job.result is None:
        return Reply(
            f'Still running. Collect it with get_job("{job.job_id}", wait_seconds=45).', head
        )
    result = {key: value for key, value in job.result.items() if key != "text"}
    text = job.result.get("text") or json.dumps(result, indent=1, ensure_ascii=False)
    return Reply(text, head | {"result": result})
