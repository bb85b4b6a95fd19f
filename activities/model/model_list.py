"""The models that a key can use, from a provider's own list, and the one to propose."""

import re
from dataclasses import dataclass

from copydesk.config.presets import PRESETS, Preset

_NOT_FOR_WRITING = re.compile(
    r"embed|rerank|moderation|guard|whisper|transcribe|audio|speech|realtime|image|dall-e|video|davinci|babbage"
    r"|\b(tts|asr|ocr|live|veo|sora|aqa|bge)\b",
    re.IGNORECASE,
)
_LONGEST_NAME = 200


@dataclass(frozen=True)
class ListedModel:
    name: str
    shutdown_date: str | None = None


def models_in(listing: object) -> list[ListedModel]:
    """Returns the listed models that write text, or none if the answer is not a list of models."""
    entries = (listing.get("data") or listing.get("models")) if isinstance(listing, dict) else listing
    models: dict[str, ListedModel] = {}
    for entry in entries if isinstance(entries, list) else []:
        fields = entry if isinstance(entry, dict) else {"id": entry}
        name = fields.get("id") or fields.get("name")
        if not (isinstance(name, str) and name.isprintable() and len(name) <= _LONGEST_NAME):
            continue
        if fields.get("owned_by") == "google" or name.startswith("models/gemini"):
            name = name.removeprefix("models/")  # Google adds this prefix. Elsewhere it is part of a file's name.
        if not _NOT_FOR_WRITING.search(name):
            ends = fields.get("shutdown_date")
            models[name] = ListedModel(name, ends[:10] if isinstance(ends, str) else None)
    return list(models.values())


def find(models: list[ListedModel], name: str) -> ListedModel | None:
    spellings = (name, f"{name}:latest", name.removeprefix("models/"))
    return next((model for model in models if model.name in spellings), None)


def best_first(models: list[ListedModel], preset: Preset) -> list[ListedModel]:
    """Sorts the models that this preset prefers to the front.

    Those that other presets prefer come next, because a gateway serves them too. The rest keep their order.
    """
    patterns = [pattern for each in (preset, *PRESETS) for pattern in each.prefer]

    def rank(model: ListedModel) -> tuple[bool, int]:
        matched = (at for at, pattern in enumerate(patterns) if re.fullmatch(pattern, model.name, re.IGNORECASE))
        return model.shutdown_date is not None, next(matched, len(patterns))

    preferred = [model for model in models if rank(model)[1] < len(patterns)]
    others = [model for model in models if rank(model)[1] == len(patterns)]
    return sorted([*sorted(preferred, key=_version, reverse=True), *others], key=rank)


def _version(model: ListedModel) -> list[int]:
    """Leaves out dates, so that 4-20250514 sorts as older than 4-5."""
    return [int(number) for number in re.findall(r"\d+", model.name) if len(number) < 4]
