"""What a model's `config.json` must say for the judge to run it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError, field_validator

from copydesk.desk import read_text
from copydesk.errors import Unavailable, describe_invalid
from copydesk.local_judge.scores import Scores


class ModelConfig(BaseModel):
    """The literals are what makes it DeBERTa-v3. Any other value would give wrong scores, and no error."""

    model_type: Literal["deberta-v2"]
    hidden_act: Literal["gelu"]
    pooler_hidden_act: Literal["gelu"]
    norm_rel_ebd: Literal["layer_norm"]
    pos_att_type: Annotated[set[Literal["c2p", "p2c"]], Field(min_length=2)] | Literal["p2c|c2p", "c2p|p2c"]
    position_biased_input: Literal[False]
    relative_attention: Literal[True]
    share_att_key: Literal[True]
    max_relative_positions: Literal[-1]
    type_vocab_size: Literal[0]
    conv_kernel_size: Literal[0] = 0

    id2label: dict[int, Annotated[str, StringConstraints(to_lower=True)]]
    layer_norm_eps: float
    max_position_embeddings: int
    num_attention_heads: int
    num_hidden_layers: int
    position_buckets: int = Field(ge=2)

    @field_validator("id2label")
    @classmethod
    def _is_for_entailment(cls, labels: dict[int, str]) -> dict[int, str]:
        if sorted(labels.values()) != sorted(Scores._fields):
            raise ValueError(f"must be {', '.join(Scores._fields)}")
        return labels

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError as error:
            problem = describe_invalid(error.errors()[:1]).rstrip(".")
            raise Unavailable(
                "judge_model_unfit",
                f"The judge runs only DeBERTa-v3 models for entailment, and {path} is not of one ({problem}); "
                "name another as `model` under [judge], or remove that key.",
            ) from None
