"""The benchmark's folder: its tasks, a config for each condition, and where results go."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...core.errors import BadInput, clip, nearest
from ...core.formats.documents import read_object
from ...core.settings import Settings
from ...core.settings.fields import Group, Name
from ..backtest.plan import Day, Tickers, parse
from . import original

Condition = Literal["memory-on", "memory-off"]
SHOWCASE = "stockbench"
DEFAULT_TASKS = Path(__file__).parents[1] / SHOWCASE / "tasks.json"
# The protocol decides where memory lives, and keys belong in the environment.
_NOT_CONFIGURABLE = {
    "home", "api_keys", "memory_id", "depot_id", "memory_db_path", "memory_mcp_url",
    "memory_recall", "memory_scoring",
}  # fmt: skip


class Session(Group):
    id: Annotated[Name, BeforeValidator(str), AfterValidator(lambda i: i.removeprefix("session-"))]
    # Shuffles each day's symbols.
    seed: int = 0


class Simulator(Group):
    cash_per_symbol: float = Field(default=10_000, ge=100, le=1e12)
    # The part of equity that Overweight and Underweight move. Buy and Sell move all.
    partial_equity_fraction: float = Field(default=0.3, gt=0, le=1)


class Tasks(Group):
    symbols: Tickers
    start: Day
    end: Day
    sessions: list[Session] = Field(
        default_factory=lambda: [Session(id="1", seed=1)], min_length=1, max_length=50
    )
    simulator: Simulator = Field(default_factory=Simulator)
    # Pipeline options for both conditions.
    options: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({session.id.lower() for session in self.sessions}) < len(self.sessions):
            raise ValueError("two sessions have one id")
        return self


@dataclass(frozen=True)
class Setup:
    """One condition, ready to run."""

    condition: Condition
    settings: Settings
    runs: Path
    # None with memory off.
    shared_memory_root: Path | None

    def with_settings(self, changes: dict[str, Any]) -> Self:
        return replace(self, settings=self.settings.replace(**changes))

    def folder_of(self, session: Session) -> Path:
        return self.runs / f"session-{session.id}"


def runs_of(folder: Path, condition: Condition) -> Path:
    return folder / SHOWCASE / "runs" / condition


def read_tasks(folder: Path, path: Path | None) -> Tasks:
    found = _input(folder, f"{SHOWCASE}/tasks.json")
    path = path or (found if found.exists() else DEFAULT_TASKS)
    return parse(Tasks, original.our_tasks(read_object(path)), str(path))


def _input(folder: Path, name: str) -> Path:
    """In the folder or, if that has no tasks, where the original harness keeps its own."""
    theirs = Path(original.FOLDER).absolute()
    tasks = Path(SHOWCASE, "tasks.json")
    is_ours = (folder / name).exists() or (folder / tasks).exists()
    return theirs / name if not is_ours and (theirs / tasks).exists() else folder / name


def read_setup(folder: Path, condition: Condition, tasks: Tasks, settings: Settings) -> Setup:
    """The condition's config wins over the tasks' options, and those over the settings."""
    path = _input(folder, f"config/{condition}.json")
    config = original.our_config(read_object(path)) if path.exists() else {}
    root = config.pop("shared_memory_root", None)
    known = {*Settings.model_fields} - _NOT_CONFIGURABLE
    settings.options(tasks.options)
    changes = {name: value for name, value in (tasks.options | config).items() if value is not None}
    for name in changes:
        if name not in known:
            raise BadInput(
                f"{clip(name)!r} is not a setting that the benchmark takes.{nearest(name, known)} "
                f"Remove it from {path if name in config else 'the tasks file'}."
            )
    if root is not None and (condition == "memory-off" or not isinstance(root, str) or not root):
        raise BadInput(f"{path}: shared_memory_root is a folder, for memory-on only. Correct it.")
    if settings.memory_model_lessons is None:
        changes.setdefault("memory_model_lessons", True)
    # At a live desk's horizon, a short session would end before it had a lesson to recall.
    changes.setdefault("horizon_days", 1)
    runs = runs_of(folder, condition)
    shared = folder / Path(root).expanduser() if root else runs / "shared-memory"
    try:
        settings = settings.replace(**changes)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    return Setup(condition, settings, runs, shared if condition == "memory-on" else None)
