"""Application settings. Each is read from the environment variable `PENNANT_<NAME>`."""

import re
from hashlib import sha256
from ipaddress import ip_network
from pathlib import Path

from platformdirs import user_data_path
from pydantic import (
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import PydanticCustomError
from pydantic_settings import BaseSettings, SettingsConfigDict

from pennant.errors import BadInputError
from pennant.limits import MAX_SIMULATIONS, PAST_DAY_SIMULATIONS
from pennant.model.ratings.hosted import HostedModel
from pennant.model.ratings.registry import (
    BUILT_IN_MODELS,
    RESERVED_MODEL_NAMES,
    ModelRegistry,
    RatingModel,
)

# A model's name appears in URLs, file names and the archive's keys.
MODEL_NAME_PATTERN = re.compile(r"[a-z][a-z0-9_-]{0,31}")
_IMPORT_PATH_PATTERN = re.compile(r"(?!\d)\w+(\.(?!\d)\w+)*:(?!\d)\w+(\.(?!\d)\w+)*")


def _parse_models(text: str) -> dict[str, str]:
    """Return the import path of each model in `text`, the value of PENNANT_MODELS, by name."""
    import_paths: dict[str, str] = {}
    for number, entry in enumerate(filter(str.strip, text.split(",")), 1):
        name, _, import_path = map(str.strip, entry.partition("="))
        if not _IMPORT_PATH_PATTERN.fullmatch(import_path):
            problem = "must have the form elo=my_package.elo:estimate_elo"
        elif not MODEL_NAME_PATTERN.fullmatch(name):
            problem = (
                "must have a name of up to 32 lowercase letters, digits, hyphens and underscores "
                "that starts with a letter"
            )
        elif name in RESERVED_MODEL_NAMES or name in import_paths:
            problem = f"has the name {name}, which is already in use"
        else:
            import_paths[name] = import_path
            continue
        raise PydanticCustomError("models", f"entry {number} {problem}")
    return import_paths


def _get_default_database_url() -> str:
    return f"sqlite:///{user_data_path('pennant') / 'pennant.db'}"


class Settings(BaseSettings):
    """The validated, immutable settings of one process."""

    model_config = SettingsConfigDict(
        env_prefix="PENNANT_", frozen=True, use_attribute_docstrings=True
    )

    database_url: str = Field(default_factory=_get_default_database_url, repr=False)
    """The URL of a Postgres or SQLite database."""
    feed_url: str = Field("https://statsapi.mlb.com/api/v1", pattern="^https?://|^$")
    """The base URL of the MLB Stats API. An empty string disables it."""
    backup_feed_url: str = Field(
        "https://site.api.espn.com/apis/site/v2/sports/baseball/mlb", pattern="^https?://|^$"
    )
    """The base URL of ESPN's API, used when MLB's fails. An empty string disables it."""
    retrosheet_url: str = Field("https://www.retrosheet.org", pattern="^https?://")
    """The base URL from which past seasons are downloaded."""
    rules: Path | None = None
    """A rules file, or a directory of them. Each applies to the seasons that it names."""
    models: str = ""
    """Custom models, as comma-separated `name=package.module:function` entries."""
    model_timeout_seconds: float = Field(60, gt=0, le=86_400)
    """Seconds after which a call of a custom model counts as a failure."""
    default_model: str = "calibrated"
    """The model used when a request names none."""
    simulations: int = Field(1_000_000, ge=1, le=MAX_SIMULATIONS)
    """Seasons simulated for each model's published forecast."""
    backfill_simulations: int = Field(100_000, ge=1, le=MAX_SIMULATIONS)
    """Seasons simulated for each model on a backfilled date."""
    on_request_simulations: int = Field(PAST_DAY_SIMULATIONS, ge=1, le=1_000_000)
    """Seasons simulated for a requested date that is not in the archive."""
    grace_minutes: int = Field(60, ge=0, le=1_000_000)
    """Minutes by which a fetch may be overdue before the data is reported as stale."""
    public_url: str = ""
    """The site's public URL. It may include a path."""
    trusted_proxies: str = ""
    """Comma-separated IP addresses or networks of proxies whose X-Forwarded-For is trusted."""
    notify_urls: SecretStr = SecretStr("")
    """The Apprise URLs to which events are sent, separated by commas or spaces."""
    notify_teams: str = ""
    """Comma-separated teams whose events are sent. An empty string means all."""

    @property
    def receiver_urls(self) -> dict[str, str]:
        """Each of `notify_urls`, by a hash that identifies it in the database."""
        # A URL may contain commas itself, so a separator must precede a scheme.
        urls = re.split(r"[\s,]+(?=\w+://)", self.notify_urls.get_secret_value().strip(", \n"))
        return {sha256(url.encode()).hexdigest()[:16]: url for url in urls if url}

    @property
    def has_feed(self) -> bool:
        """Whether at least one feed is enabled."""
        return bool(self.feed_url or self.backup_feed_url)

    def build_model_registry(self) -> ModelRegistry:
        """Return the built-in models, then those of `models`, which are imported on first use."""
        return frozendict[str, RatingModel](BUILT_IN_MODELS) | {
            name: HostedModel(name, import_path, self.model_timeout_seconds)
            for name, import_path in _parse_models(self.models).items()
        }

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_values(cls, values: dict[str, object]) -> dict[str, object]:
        """Treat an empty variable as unset, except a feed URL, where empty disables the feed."""
        return {name: value for name, value in values.items() if value != "" or "feed_url" in name}

    @field_validator("public_url")
    @classmethod
    def _validate_public_url(cls, url: str) -> str:
        if not re.fullmatch(r"(https?://[\w.:\[\]-]+(/[\w.~-]+)*/?)?", url, re.ASCII):
            raise PydanticCustomError("url", "expected a URL such as https://example.org/odds")
        return url.removesuffix("/")

    @field_validator("trusted_proxies")
    @classmethod
    def _normalize_trusted_proxies(cls, text: str) -> str:
        try:
            return ",".join(str(ip_network(entry.strip())) for entry in text.split(",") if entry)
        except ValueError:
            raise PydanticCustomError(
                "proxies", "expected IP addresses or networks, such as 127.0.0.1"
            ) from None

    @field_validator("models")
    @classmethod
    def _validate_models(cls, text: str) -> str:
        _parse_models(text)
        return text

    @field_validator("default_model")
    @classmethod
    def _validate_model_name(cls, name: str, info: ValidationInfo) -> str:
        names = [*BUILT_IN_MODELS, *_parse_models(info.data.get("models", ""))]
        if name not in names:
            raise PydanticCustomError("model", f"choose from {', '.join(names)}")
        return name


def read_settings(rules: Path | None = None) -> Settings:
    """Read the settings from the environment. `rules`, if given, overrides `PENNANT_RULES`.

    Raises:
        BadInputError: A variable is invalid. The message omits its value, which may be a secret.
    """
    try:
        return Settings(rules=rules) if rules else Settings()
    except ValidationError as error:
        first_error = error.errors()[0]
        variable_name = f"PENNANT_{first_error['loc'][0]}".upper()
        raise BadInputError(f"{variable_name} is invalid: {first_error['msg']}.") from None
