import joblib
import pytest
import torch

from arguendo import ArguendoError, ModelSettings
from arguendo.models import int8
from arguendo.models.encoder import Encoder
from arguendo.models.hardware import Hardware, in_halves
from arguendo.models.int8 import Int8Linear

needs_avx2 = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")
PAIRS = [("It rains.", "The road is wet."), ("Cars are loud, and many.", "Ban them.")]


@pytest.mark.parametrize(
    "precision", ["bfloat16", "float16", pytest.param("int8", marks=needs_avx2)]
)
def test_a_lower_precision_stays_close_to_float32(tiny_settings, tiny_pipeline, precision):
    exact = tiny_pipeline.models.encoder
    rough = Encoder(exact.name, tiny_settings.model_copy(update={"precision": precision}))
    assert rough.fingerprint == exact.fingerprint
    assert rough.nli(PAIRS) == [pytest.approx(row, abs=0.02) for row in exact.nli(PAIRS)]


@pytest.mark.parametrize(
    ("features", "precision"),
    [({}, "float32"), ({"avx2": True}, "int8"), ({"avx2": True, "amx_bf16": True}, "bfloat16")],
)
def test_precision_follows_the_processor(monkeypatch, features, precision):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert Hardware(ModelSettings(device="cpu", precision="auto")).precision == precision


@pytest.mark.parametrize(("quota", "threads"), [(2, 2), (64, 8)])
def test_threads_stay_within_a_containers_quota(monkeypatch, quota, threads):
    chosen = []
    monkeypatch.setattr(joblib, "cpu_count", lambda: quota)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 8)
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    Hardware(ModelSettings(device="cpu"))
    assert chosen == [threads]


@pytest.mark.parametrize("device", ["gpu", "cuda:99", "cpu:x"])
def test_an_unknown_device_is_refused(device):
    with pytest.raises(ArguendoError, match=f"no device {device}"):
        Hardware(ModelSettings(device=device))


@needs_avx2
def test_int8_keeps_small_channels_beside_a_huge_one_in_both_directions():
    torch.manual_seed(0)
    exact = torch.nn.Linear(96, 64).requires_grad_(False)
    inputs, direction = torch.randn(2, 5, 96), torch.randn(2, 5, 64)
    inputs[..., 7] *= 100
    exact.weight[:, 7] /= 100
    inputs.requires_grad_()
    results = []
    for layer in exact, Int8Linear(exact):
        outputs = layer(inputs)
        results.append((outputs, *torch.autograd.grad(outputs, inputs, direction)))
    for wanted, given in zip(*results, strict=True):
        assert (given - wanted).norm() < 0.03 * wanted.norm()


@needs_avx2
@pytest.mark.parametrize("tokens", [1, 7, 300])
def test_int8_sums_do_not_overflow_on_the_largest_inputs(monkeypatch, tokens):
    monkeypatch.setattr(int8, "ROTATED_TOGETHER", 1)
    # Each pattern of signs, so that some row is at its limit whichever channels are added first.
    weight = torch.cartesian_prod(*[torch.tensor([-1.0, 0.0, 1.0])] * 4).repeat(1, 16)
    inputs = torch.ones(tokens, 64)
    products = int8.Int8Matrix(weight).times(inputs)
    torch.testing.assert_close(products, inputs @ weight.T, atol=0.6, rtol=0)


@needs_avx2
def test_an_int8_result_does_not_depend_on_its_batch():
    layer, row = Int8Linear(torch.nn.Linear(64, 8).requires_grad_(False)), torch.randn(1, 64)
    beside_others = layer(torch.cat([row, 1000 * row, 0 * row]))
    torch.testing.assert_close(beside_others[:1], layer(row))
    torch.testing.assert_close(beside_others[2], layer.bias)


def test_a_batch_is_halved_until_it_fits():
    def doubled(batch):
        if sum(batch) > 6:
            raise torch.OutOfMemoryError
        return [2 * number for number in batch]

    assert in_halves(doubled, [1, 2, 3, 4, 5]) == [2, 4, 6, 8, 10]
    with pytest.raises(ArguendoError, match="ARGUENDO_GPU_MEMORY"):
        in_halves(doubled, [1, 7])
