"""A model in memory, which says how a premise bears on a claim. Only the judge's own process imports this."""

from pathlib import Path

from tokenizers import Tokenizer

from copydesk.local_judge.deberta import Deberta
from copydesk.local_judge.model_config import ModelConfig
from copydesk.local_judge.model_files import CONFIG, TOKENIZER, WEIGHTS
from copydesk.local_judge.scores import Scores


class EntailmentModel:
    def __init__(self, folder: Path) -> None:
        self._config = ModelConfig.read(folder / CONFIG)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A source that has "[SEP]" in it must not end the premise.
        self._network = Deberta(self._config, folder / WEIGHTS)

    def scores(self, premise: str, claim: str) -> Scores | None:
        """None if the two are longer than the model can read. What a cut left out could be what decides."""
        tokens = self._tokenizer.encode(premise, claim).ids
        if len(tokens) > self._config.max_position_embeddings:
            return None
        probabilities = self._network.probabilities(tokens)
        return Scores(**{label: probabilities[number] for number, label in self._config.id2label.items()})
