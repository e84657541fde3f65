"""Tiny random models, and starters for them. Their labels are valid but arbitrary."""

import string

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from arguendo import ModelSettings
from arguendo.models.shelf import ModelShelf
from arguendo.tasks import TASKS
from arguendo_training.learners import EncoderLearner

LABELS = {
    "spans": ["Conclusion", "Premise"],
    "relations": ["attacks", "supports"],
    "sufficiency": ["insufficient", "sufficient"],
    "stance": ["pro", "con", "neither"],
    "specificity": ["first", "second", "equal"],
}
CHAT_TEMPLATE = (
    "{% for message in messages %}{{ message.role }}: {{ message.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4}


def build(folder, seed=0):
    torch.manual_seed(seed)
    settings = ModelSettings(
        encoder=str(folder / "encoder"),
        large_encoder=str(folder / "large_encoder"),
        generator=str(folder / "generator"),
        starters=folder / "starters",
        device="cpu",
        precision="float32",
    )
    _save_encoder(settings.encoder)
    _save_generator(settings.generator)
    shelf = ModelShelf(settings)
    for name, labels in LABELS.items():
        learner = EncoderLearner(TASKS[name], shelf)
        learner.labels = labels
        learner.start(None, rank=8)
        learner.snapshot().write(settings.starters / name)
    _save_encoder(settings.large_encoder)
    return settings


def variables(settings):
    chosen = settings.model_dump(exclude_unset=True)
    return {f"ARGUENDO_{name.upper()}": str(value) for name, value in chosen.items()}


def _save_encoder(folder):
    special = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
    letters = string.ascii_letters + string.digits + string.punctuation
    pairs = [a + b for a in string.ascii_lowercase for b in string.ascii_lowercase]
    pieces = [*special, "▁", *letters, *pairs, *("▁" + piece for piece in [*letters, *pairs])]
    vocab = [(piece, -1.0) for piece in pieces]
    transformers.DebertaV2Tokenizer(vocab=vocab, unk_id=3).save_pretrained(folder)
    config = transformers.DebertaV2Config(
        **SIZES,
        vocab_size=len(pieces) + 8,
        num_hidden_layers=4,
        initializer_range=0.1,
        pooler_hidden_size=SIZES["hidden_size"],
        max_position_embeddings=128,
        position_buckets=32,
        relative_attention=True,
        position_biased_input=False,
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        pos_att_type=["p2c", "c2p"],
        id2label=dict(enumerate(["contradiction", "entailment", "neutral"])),
    )
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)


def _save_generator(folder):
    pieces = ["<end>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({piece: n for n, piece in enumerate(pieces)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token="<end>", chat_template=CHAT_TEMPLATE
    ).save_pretrained(folder)
    config = transformers.LlamaConfig(
        **SIZES,
        vocab_size=len(pieces),
        num_hidden_layers=2,
        num_key_value_heads=2,
        initializer_range=0.1,
        eos_token_id=0,
    )
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
