"""The models that the embedded Ollama can fetch and serve."""

from dataclasses import dataclass
from importlib.resources import files

CONTEXT_TOKENS = 16384

# A GGUF file holds all of these itself.
_BESIDE_SAFETENSORS = (
    "config.json",
    "generation_config.json",
    "merges.txt",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.json",
)


@dataclass(frozen=True)
class LocalModel:
    name: str
    repository: str
    weights: str
    gigabytes: float
    demonstration: bool = False
    quantize: str | None = None
    context_tokens: int = CONTEXT_TOKENS
    # For a model whose prompt format Ollama does not recognise. It would send such a model the last message alone.
    template_file: str | None = None

    @property
    def downloads(self) -> tuple[str, ...]:
        """Named one by one, since some mirrors serve a repository's files but do not list them."""
        return (self.weights,) if self.weights.endswith(".gguf") else (*_BESIDE_SAFETENSORS, self.weights)

    @property
    def template(self) -> str | None:
        if self.template_file is None:
            return None
        return files("copydesk.config").joinpath("agents", self.template_file).read_text(encoding="utf-8")


DEFAULT = LocalModel("qwen3-1.7b", "Qwen/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q8_0.gguf", 1.8, template_file="qwen3.gotmpl")
FALLBACK = LocalModel(
    "smollm2-360m",
    "HuggingFaceTB/SmolLM2-360M-Instruct",
    "model.safetensors",
    0.7,
    demonstration=True,
    quantize="q8_0",
    context_tokens=8192,
)
SMALLEST = LocalModel(
    "smollm2-135m",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "model.safetensors",
    0.3,
    demonstration=True,
    context_tokens=8192,
)
CATALOGUE = {model.name: model for model in (DEFAULT, FALLBACK, SMALLEST)}
