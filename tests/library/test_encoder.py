import shutil
from itertools import pairwise

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from arguendo import ArguendoError, Text
from arguendo.models import lora
from arguendo.models.tokens import blend
from arguendo.pipeline import Pipeline
from tests import tiny

TEXT = Text(id="d", text="Cars are loud, so we should ban them.")


@pytest.fixture
def encoder(tiny_pipeline):
    return tiny_pipeline.models.encoder


def test_a_padded_batch_gives_the_logits_of_transformers(encoder):
    inputs = [encoder.tokenizer.wrap(range(10, 10 + length)) for length in (3, 126, 5, 120, 3)]
    with torch.no_grad():
        ours = encoder.run(inputs, None, "sequence")
        theirs = [encoder.model(torch.tensor([ids])).logits[0] for ids in inputs]
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)


@settings(derandomize=True, deadline=None)
@given(length=st.integers(1, 3000))
def test_windows_cover_everything_and_blend_without_loss(tiny_pipeline, length):
    tokenizer = tiny_pipeline.models.encoder.tokenizer
    windows = tokenizer.windows(length)
    assert all(len(window) <= tokenizer.room for window in windows)
    assert all(a.stop - b.start >= tokenizer.room // 4 for a, b in pairwise(windows))
    whole = torch.arange(length, dtype=torch.float)[:, None]
    torch.testing.assert_close(blend(windows, [whole[w.start : w.stop] for w in windows]), whole)


def test_only_real_paragraph_breaks_become_separators(encoder):
    tokens = encoder.tokenizer.text("a wrapped\nline.\r\nb\r\n\r\n\r\nc")
    assert tokens.ids.count(encoder.tokenizer.separator) == 2


def test_an_adapter_for_other_weights_is_refused(tiny_pipeline, tmp_path):
    other = tiny.build(tmp_path, seed=1)
    with pytest.raises(ArguendoError, match="made for another base model"):
        tiny_pipeline.annotate([TEXT], ["spans"], adapters={"spans": other.starters / "spans"})


def test_an_adapter_for_another_task_is_refused_even_when_loaded(tiny_pipeline, tiny_settings):
    tiny_pipeline.load(["stance"])
    with pytest.raises(ArguendoError, match="for stance, not spans"):
        tiny_pipeline.annotate(
            [TEXT], ["spans"], adapters={"spans": tiny_settings.starters / "stance"}
        )


def test_a_corrupt_adapter_is_named(tiny_pipeline, tiny_settings, tmp_path):
    broken = shutil.copytree(tiny_settings.starters / "spans", tmp_path / "broken")
    (broken / "adapter_model.safetensors").write_bytes(b"half")
    with pytest.raises(ArguendoError, match="broken is not a usable adapter"):
        tiny_pipeline.annotate([TEXT], ["spans"], adapters={"spans": broken})


def test_unused_adapters_are_unloaded(tiny_settings, monkeypatch):
    expected = Pipeline(tiny_settings).annotate([TEXT], ["spans", "relations"])
    monkeypatch.setattr(lora, "MOST_LOADED", 1)
    pipeline = Pipeline(tiny_settings)
    for _ in range(2):
        assert pipeline.annotate([TEXT], ["spans", "relations"]) == expected
    assert len(pipeline.models.encoder.model.peft_config) == 1
