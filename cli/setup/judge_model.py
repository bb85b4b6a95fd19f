"""Fetching the local judge's model from Hugging Face."""

import logging

import httpx2
import huggingface_hub
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils.tqdm import disable_progress_bars

from cli.ui.terminal import Terminal
from copydesk.common.addresses import public_form
from copydesk.common.text import excerpt
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.local_judge.model_config import ModelConfig
from copydesk.local_judge.model_files import CONFIG, DEFAULT_GIGABYTES, DEFAULT_REPOSITORY, FILES, ModelFiles

_HUB = "https://huggingface.co"

logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


def download_what_is_missing(desk: Desk, terminal: Terminal) -> None:
    """In the main thread, so that Ctrl-C stops it. A file gets its name only when it is whole."""
    model = ModelFiles.of(desk)
    if not (model.repository and model.missing):
        return
    hub = desk.variables().get("HF_ENDPOINT", _HUB).rstrip("/")
    size = f" ({DEFAULT_GIGABYTES} GB)" if model.repository == DEFAULT_REPOSITORY else ""
    terminal.note(f"Downloading {model.repository}{size}, once, into {model.folder}.")
    if not terminal.progress.is_terminal:
        disable_progress_bars()
    for name in FILES:
        try:
            huggingface_hub.hf_hub_download(
                model.repository, name, revision=model.revision, local_dir=model.folder, endpoint=hub
            )
        except (httpx2.HTTPError, HFValidationError, OSError) as error:
            why = excerpt(" ".join(str(error).replace(hub, public_form(hub)).split()), 160)
            raise Unavailable(
                "download_failed",
                f"Cannot download {name} of {model.repository} from {public_form(hub)} ({why}); "
                "set HF_ENDPOINT to a mirror, or name a folder that holds the model as `model` under [judge].",
            ) from None
        if name == CONFIG:  # A model that the judge cannot run is refused before its weights are fetched.
            ModelConfig.read(model.folder / CONFIG)
