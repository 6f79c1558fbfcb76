"""Scores a pair of usages from a model's probabilities for the four DURel labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from lscd_gen.annotation.calibrated_model import CalibratedModel
from lscd_gen.annotation.context_window import mark_target_word, sanitise_prompt_text
from lscd_gen.annotation.features import TOP_TOKEN_COUNT
from lscd_gen.annotation.pair_scoring import Scores
from lscd_gen.annotation.prompts import Prompt
from lscd_gen.engines.protocol import Branch, Output, Request, run_requests
from lscd_gen.errors import Argument, InputError, ModelError
from lscd_gen.schemas.profile import SAME_SENSE_THRESHOLD
from lscd_gen.schemas.reading import Reading
from lscd_gen.schemas.text import Usage

type UsagePairs = Sequence[tuple[Usage, Usage]]


@dataclass(frozen=True)
class PromptedPairScorer:
    """A ``PairScorer`` that sends one prompt per pair.

    Attributes:
        model: A generative model that returns token probabilities.
        threshold: The expected label that separates different senses from one sense, for this model.
    """

    model: CalibratedModel
    threshold: float = SAME_SENSE_THRESHOLD

    def compute_scores(
        self, usages: Sequence[Usage], indices: NDArray[np.intp], readings: Sequence[Reading] = ()
    ) -> Scores:
        """See ``PairScorer``. A score is NaN if no label is among the model's top tokens.

        Raises:
            InputError: The pair prompt does not have four labels.
            ModelError: The model returns no token probabilities.
        """
        prompt = self.model.load_prompt("pair")
        labels = prompt.render_block("labels").split()
        if len(labels) != 4:
            raise InputError(
                f"The block 'labels' of the pair prompt must have four words, for 1 to 4, not {labels}."
            )
        if not self.model.supports_generation or self.model.engine.capabilities.isdisjoint(
            {"scores", "top_tokens"}
        ):
            raise ModelError(
                t"{self.model.identity.model} returns no label probabilities, "
                t"which {Argument('judge', 'pairs')} requires."
            )
        pairs = [(usages[first], usages[second]) for first, second in indices]
        responses = run_requests(self.model.engine, self._build_requests(pairs, prompt, labels))
        expected_labels = [_compute_expected_label(output, labels) for (output,) in responses]
        return np.interp(expected_labels, [1, self.threshold, 4], [1, SAME_SENSE_THRESHOLD, 4])

    def _build_requests(self, pairs: UsagePairs, prompt: Prompt, labels: list[str]) -> list[Request]:
        prefix, cue = prompt.render_block("prefix"), prompt.render_block("cue")
        # One next token costs less than four continuations, and every server returns it.
        if "top_tokens" in self.model.engine.capabilities:
            branch = Branch(cue, top_tokens=TOP_TOKEN_COUNT)
        else:
            branch = Branch(cue, continuations=tuple(f" {label}" for label in labels))
        requests = []
        for pair in pairs:
            # Sorted, so that the score does not depend on the order of the two usages.
            first_text, second_text = sorted(map(mark_target_word, pair))
            word = sanitise_prompt_text(pair[0].headword)
            body = prompt.render_block("body", text=first_text, other=second_text, word=word)
            requests.append(Request(prefix, body, (branch,)))
        return requests


def _compute_expected_label(output: Output, labels: list[str]) -> float:
    probabilities = softmax(output.scores) if output.scores else np.zeros(len(labels))
    for token, log_prob in output.top_tokens:
        # A token may be only a prefix of a label.
        matches = [label.lower().startswith(token.strip().lower()) for label in labels]
        if sum(matches) == 1:
            probabilities[matches.index(True)] += np.exp(log_prob)
    return float(probabilities @ [1, 2, 3, 4] / probabilities.sum()) if probabilities.any() else np.nan
