"""All settings as one frozen object, read once and passed down."""

import io
import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import platformdirs
from dotenv import dotenv_values
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from ..errors import BadInput, clip, explain, nearest, validated
from ..formats.decoding import unicode_text
from .fields import Location
from .files import FileSettings
from .journal import JournalSettings
from .market import MarketSettings
from .memory import MemorySettings
from .models import ModelSettings
from .network import NetworkSettings
from .options import PRESETS, Driver, Options
from .portfolio import PortfolioSettings
from .providers import PLAIN_VARIABLES, SECRET_VARIABLES
from .reports import ReportSettings
from .research import ResearchSettings
from .wiki import WikiSettings

PREFIX = "TRADINGAGENTS_"
# Variables that existing set-ups spell otherwise. The regular name works too, and wins.
IRREGULAR_VARIABLES = {
    # The plugin's, so that its blank field does not wipe out the user's own variable.
    "sec_contact": "TICKERDESK_SEC_CONTACT",
    "backend_url": PREFIX + "LLM_BACKEND_URL",
    "max_risk_discuss_rounds": PREFIX + "MAX_RISK_ROUNDS",
    "data_cache_dir": PREFIX + "CACHE_DIR",
    "transport": "MCP_TRANSPORT",
    "host": "FASTMCP_HOST",
    "port": "FASTMCP_PORT",
}
logger = logging.getLogger(__name__)


class Settings(  # pyright: ignore[reportIncompatibleVariableOverride]
    BaseSettings,
    Options,
    ModelSettings,
    MarketSettings,
    FileSettings,
    MemorySettings,
    ResearchSettings,
    WikiSettings,
    PortfolioSettings,
    JournalSettings,
    ReportSettings,
    NetworkSettings,
):
    """`Settings(...)` holds just what it is given. `load_settings` also reads the environment."""

    model_config = SettingsConfigDict(frozen=True, extra="forbid", defer_build=True)

    home: Location = Field(default_factory=lambda: platformdirs.user_data_path("tickerdesk", False))
    """Where all state lives. Default: the per-user data folder."""
    driver: Driver | None = None
    """Who answers stages. Unset: `client` over MCP; else `model` if one is set, else `rules`."""
    lease_seconds: float = Field(15, ge=1, le=600)
    """How long a dead process's work waits before another takes it over."""
    api_keys: dict[str, SecretStr] = Field(default_factory=dict, repr=False, exclude=True)
    """Every `*_API_KEY` variable, and AWS's secrets, by name."""

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (init_settings,)

    def api_key(self, variable: str) -> str | None:
        key = self.api_keys.get(variable)
        return key.get_secret_value() if key else None

    def scrub(self, text: str) -> str:
        """`text` without any configured secret. Pass outside error messages through it."""
        for secret in (*self.api_keys.values(), self.auth_token):
            if secret is not None and len(secret) >= 4:
                text = text.replace(secret.get_secret_value(), "[REDACTED]")
        return text

    def offers(self, toolset: str) -> bool:
        return not {"all", toolset}.isdisjoint(self.toolsets)

    @property
    def cache_folder(self) -> Path:
        return self.data_cache_dir or self.home / "cache"

    @property
    def unattended_driver(self) -> Driver:
        """The driver for work that has no client to ask."""
        if self.driver in ("model", "rules"):
            return self.driver
        return "model" if self.names_a_model else "rules"

    def options(self, overrides: Mapping[str, Any] | None = None) -> Options:
        """A run's options: these settings, a `preset`, then other `overrides` that are not null."""
        values = {name: getattr(self, name) for name in Options.model_fields}
        given = {name: value for name, value in (overrides or {}).items() if value is not None}
        if (preset := given.pop("preset", None)) is not None:
            if not isinstance(preset, str) or preset not in PRESETS:
                raise BadInput(f"Bad options. preset: give {' or '.join(PRESETS)}.")
            values |= PRESETS[preset]
        options = validated(Options, values | given, "Bad options.")
        if "analyst_seats" in given and options.mode == "base":
            raise BadInput("analyst_seats needs mode=trusttrade. Set that too, or leave it out.")
        return options

    def replace(self, **changes: Any) -> "Settings":
        """A validated copy with `changes`."""
        kept = {name: getattr(self, name) for name in self.model_fields_set}
        if faults := self.bad_model_settings:
            kept["bad_model_settings"] = {
                name: faults[name] for name in faults if name not in changes
            }
        return _validated(kept | changes, {})


def load_settings(env_file: Path | None = None, **overrides: Any) -> Settings:
    """Overrides, then the environment, then `env_file`, then defaults. Empty values are ignored."""
    variables = _present(_read_env_file(env_file)) | _present(os.environ)
    _warn_of_unknown(variables)
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for field in Settings.model_fields:
        for variable in (IRREGULAR_VARIABLES.get(field), PREFIX + field.upper()):
            if variable in variables and overrides.get(field) is None:
                values[field], origins[field] = variables[variable], variable
    values["api_keys"] = {
        name: key
        for name, key in variables.items()
        if name.endswith("_API_KEY") or name in SECRET_VARIABLES
    }
    if given := {name: variables[name] for name in PLAIN_VARIABLES if name in variables}:
        values["provider_variables"] = given
    _set_bad_model_variables_aside(values, origins)
    values |= {name: value for name, value in overrides.items() if value is not None}
    settings = _validated(values, origins)
    if settings.demo:
        # Calls on fictional companies must never count in a real track record.
        apart = {"home": settings.home / "demo", "memory_db_path": None, "memory_mcp_url": None}
        return settings.replace(**apart)
    return settings


def _set_bad_model_variables_aside(values: dict[str, Any], origins: dict[str, str]) -> None:
    """Most work needs no model, so a fault here is raised only when a model is chosen."""
    faults = {}
    for field in sorted(origins.keys() & ModelSettings.model_fields.keys()):
        try:
            _validated({field: values[field]}, origins)
        except BadInput as error:
            logger.warning("%s Until then, work that needs a model is refused.", error)
            faults[field] = str(error)
            del values[field]
    if faults:
        values["bad_model_settings"] = faults


def _warn_of_unknown(variables: Iterable[str]) -> None:
    """Not refused: a set-up that came from another tool may hold variables that only it reads."""
    known = {PREFIX + field.upper() for field in Settings.model_fields}
    known |= set(IRREGULAR_VARIABLES.values())
    # Without the prefix that all of them share, or any two names would look alike.
    names = [variable.removeprefix(PREFIX) for variable in sorted(known)]
    for variable in variables:
        if variable.startswith(PREFIX) and variable not in known:
            guess = nearest(variable.removeprefix(PREFIX), names)
            logger.warning("%s is no setting, and is ignored.%s", clip(variable), guess)


def _present(variables: Mapping[str, str | None]) -> dict[str, str]:
    """A client may pass a field that its user left blank as its placeholder."""
    given = {name: value.strip() for name, value in variables.items() if value}
    return {name: v for name, v in given.items() if v and not v.startswith("${user_config.")}


def _read_env_file(path: Path | None) -> Mapping[str, str | None]:
    if path is None:
        return {}
    try:
        text = unicode_text(path.expanduser().read_bytes())
    except OSError as error:
        raise BadInput(f"Cannot read --env-file {path} ({error}). Name a UTF-8 file.") from None
    if text is None:
        raise BadInput(f"--env-file {path} is not in UTF-8 or UTF-16. Save it as UTF-8.")
    return dotenv_values(stream=io.StringIO(text, newline=None))


def _validated(values: dict[str, Any], origins: dict[str, str]) -> Settings:
    try:
        return Settings(**values)
    except ValidationError as error:
        fields = {str(item["loc"][0]) for item in error.errors() if item["loc"]}
        variables = sorted(origins[field] for field in fields if field in origins)
        advice = f" Correct {', '.join(variables)}." if variables else ""
        raise BadInput(f"Bad setting. {explain(error)}.{advice}") from None
