"""Random-weight checkpoints of real architectures, with a byte-level tokenizer. Nothing is downloaded."""

import tokenizers
import torch
import transformers

TINY_SETTINGS = {
    "vocab_size": 320,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.2,
    "pad_token_id": 0,
    "bos_token_id": 0,
    "eos_token_id": 0,
}


def save_tiny_tokenizer(directory):
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    text = "The quick brown fox jumps over the lazy dog, and then it names the thing that each line is about."
    tokenizer.train_from_iterator([text], 320, 1, show_progress=False, special_tokens=["<|endoftext|>"])
    wrapper = transformers.TokenizersBackend(tokenizer_object=tokenizer._tokenizer, eos_token="<|endoftext|>")
    wrapper.save_pretrained(directory)


def save_tiny_model(directory, config, model_class=transformers.AutoModelForCausalLM, dtype=torch.float32):
    """Save a model with ``config`` in ``directory``, and return it in float32."""
    torch.manual_seed(0)
    model = model_class.from_config(config).to(dtype)
    model.save_pretrained(directory)
    save_tiny_tokenizer(directory)
    return model_class.from_pretrained(directory, dtype=torch.float32).requires_grad_(False)


def build_tiny_config(architecture, **settings):
    return transformers.AutoConfig.for_model(architecture, **TINY_SETTINGS | settings)
