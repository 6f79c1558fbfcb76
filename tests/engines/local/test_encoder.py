import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

from lscd_gen.engines.factory import open_engine
from lscd_gen.engines.hub import locate_model
from lscd_gen.engines.local.encoder_tokenizer import EncoderTokenizer
from lscd_gen.engines.protocol import Branch, Request, run_requests
from lscd_gen.errors import ModelError

pytestmark = pytest.mark.model

XLM_R = "FacebookAI/xlm-roberta-base"
BERT = "google-bert/bert-base-uncased"


def build_request(text, *branches):
    before, word, after = text.split("*")
    return Request("", before + word + after, branches, (len(before), len(before) + len(word)))


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(XLM_R)


@pytest.fixture(scope="module")
def encoder_tokenizer():
    return EncoderTokenizer(locate_model(XLM_R).download_files(), 512)


def save_random_model(directory, model_class, architecture):
    """Save random weights of a real architecture, with a config that lists a masked-LM head."""
    tokenizer = AutoTokenizer.from_pretrained(BERT)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 3, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = model_class.from_config(
        AutoConfig.for_model(architecture, vocab_size=len(tokenizer), pad_token_id=0, **sizes)
    )
    model.save_pretrained(directory)
    model.config.architectures = ["AnyForMaskedLM"]
    model.config.save_pretrained(directory)
    tokenizer.save_pretrained(directory)
    return model.eval().requires_grad_(False), tokenizer


@pytest.mark.parametrize(
    "text", ["Die *Donaudampfschiffe* fuhren", "*Ångström* first", 'a "*plant*" here', "🙂 at the *end*"]
)
def test_span_covers_exactly_its_tokens(encoder_tokenizer, tokenizer, text):
    (actual,) = encoder_tokenizer.encode_requests([build_request(text)])
    assert tokenizer.decode(actual.ids[actual.start : actual.end]).strip() == text.split("*")[1]


def test_control_tokens_in_text_stay_text(encoder_tokenizer, tokenizer):
    (actual,) = encoder_tokenizer.encode_requests([build_request("<s> a <mask> *b* </s> <pad>")])
    assert not set(actual.ids[1:-1]) & set(tokenizer.all_special_ids)
    assert tokenizer.decode(actual.ids[1:-1]) == "<s> a <mask> b </s> <pad>"


@pytest.mark.parametrize("architecture", ["bert", "roberta", "xlm-roberta", "modernbert", "deberta-v2"])
def test_states_and_substitutes_match_transformers(tmp_path, architecture):
    model, tokenizer = save_random_model(tmp_path / "model", AutoModelForMaskedLM, architecture)
    engine = open_engine(str(tmp_path / "model"), None, tmp_path)
    branch = Branch(layers=(2, -1), top_tokens=3)
    (output,), _ = run_requests(
        engine,
        [build_request("a *zembleton* here", branch), build_request("*far* longer" + " text" * 9, branch)],
    )

    states = model(
        **tokenizer("a zembleton here", return_tensors="pt"), output_hidden_states=True
    ).hidden_states
    for actual, layer in zip(output.states, branch.layers, strict=True):
        assert np.corrcoef(actual, states[layer][0, 2:-2].mean(0))[0, 1] > 0.999
    log_probs = model(**tokenizer("a [MASK] here", return_tensors="pt")).logits[0, 2].log_softmax(-1)
    assert len(output.top_tokens) == 3
    for word, log_prob in output.top_tokens:
        assert log_prob == pytest.approx(float(log_probs[tokenizer.vocab[word]]), abs=0.05)


def test_checkpoint_without_head_has_no_top_tokens(tmp_path):
    save_random_model(tmp_path / "model", AutoModel, "xlm-roberta")
    engine = open_engine(str(tmp_path / "model"), None, tmp_path)
    assert engine.capabilities == {"states"}
    assert run_requests(engine, [build_request("a *b*", Branch(layers=(3,)))])[0][0].states.shape == (1, 64)
    with pytest.raises(ModelError, match="no such layer"):
        run_requests(engine, [build_request("a *b*", Branch(layers=(4,)))])


def test_substitutes_are_whole_words(encoder_tokenizer, tokenizer):
    ranked_tokens = ["▁,", "ung", "</s>", "▁Haus", "▁1848", "▁дом"]
    log_probs = torch.full((len(tokenizer),), -99.0)
    log_probs[tokenizer.convert_tokens_to_ids(ranked_tokens)] = -torch.arange(6.0)
    (text,) = encoder_tokenizer.encode_requests([build_request("das *Schloss* dort")])
    assert encoder_tokenizer.get_top_words(log_probs, text, 2) == (("Haus", -3), ("дом", -5))
