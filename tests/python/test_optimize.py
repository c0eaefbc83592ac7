"""kukri.torch.optimize on small models, against the same models left alone."""

import copy
import pickle

import pytest
import torch
import torch.nn.functional as F
from torch import nn

import kukri
from kukri.torch import layer_times, optimize

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*nested")


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.head = nn.Conv2d(4, 4, 3, padding=1), nn.BatchNorm2d(4), nn.Linear(120, 3)
        self.norm.running_mean.normal_(), self.norm.running_var.uniform_(0.5, 2), nn.init.normal_(self.norm.weight)
        self.factor = 1

    def forward(self, x):
        y = self.norm(self.conv(x))
        y += x
        return self.head(F.relu(y).reshape(-1, 120)) * self.factor


class Attends(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv = nn.RMSNorm(32), nn.Linear(32, 96)

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, 4, 8)).permute(2, 0, 3, 1, 4)
        return F.scaled_dot_product_attention(q, k, v, is_causal=True)


class Flow(nn.Module):
    """Two layers, under any forward."""

    def __init__(self):
        super().__init__()
        self.first, self.second, self.clip = nn.Linear(8, 8), nn.Linear(8, 1), nn.ReLU6(inplace=True)
        self.seen = []


class ChecksTypes(Flow):
    def forward(self, x):
        return F.relu(self.first(x)) if isinstance(x, torch.Tensor) else x


class ReadsTheMode(Flow):
    def forward(self, x):
        return F.relu(self.first(x)) + torch.is_inference_mode_enabled()


class Remembers(Flow):
    def forward(self, x):
        self.seen.append(x)
        return F.relu(self.first(x))


class UsesTwice(Flow):
    def forward(self, x):
        y = self.first(x)
        return F.relu(y) - y


class ChangesItsInput(Flow):
    def forward(self, x):
        x = x * 9
        y = self.first(x)
        return y + self.clip(x)


class Broadcasts(Flow):
    def forward(self, x):
        return self.second(x) + x


class Clips(Flow):
    def forward(self, x):
        return self.clip(self.first(x * 99))


def mlp():
    return nn.Sequential(nn.Linear(64, 96), nn.GELU(), nn.Dropout(), nn.LayerNorm(96), nn.Linear(96, 5, bias=False))


def encoder():
    return nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 48, batch_first=True), 1)


def pair(make, *args, **options):
    torch.manual_seed(0)
    stock = make().eval()
    return optimize(copy.deepcopy(stock), *args, **options), stock


@pytest.fixture(autouse=True)
def inference():
    with torch.no_grad():
        yield


@pytest.mark.parametrize(
    ("make", "shape", "kernels"),
    [
        (mlp, (3, 64), ["linear", "layer_norm", "linear"]),
        (Residual, (2, 4, 5, 6), ["conv2d", "linear"]),
        (Attends, (2, 5, 32), ["rms_norm", "linear", "attention"]),
        (encoder, (2, 5, 32), ["linear"] * 3 + ["attention", "linear", "layer_norm", "linear", "linear", "layer_norm"]),
        (lambda: nn.Conv1d(4, 6, 3, padding="same", groups=2), (4, 9), ["conv1d"]),
        (lambda: nn.Conv2d(4, 6, 3, padding=1, padding_mode="reflect"), (1, 4, 5, 5), []),
    ],
)
def test_same_results_from_our_kernels(make, shape, kernels):
    (ours, stock), x = pair(make), torch.randn(shape)
    torch.testing.assert_close(ours(x), stock(x))
    assert list(ours.state_dict()) == list(stock.state_dict())
    with kukri.profile() as profile:
        torch.testing.assert_close(optimize(ours, target="sim")(x), stock(x))
    names = [kernel.name for kernel in profile.kernels]
    assert [name for i, name in enumerate(names) if "conv" not in name or name not in names[:i]] == kernels


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_a_block_is_one_call_and_keeps_its_layout(layout):
    (ours, stock), x = pair(Residual), torch.randn(2, 4, 5, 6).to(memory_format=layout)
    with torch.profiler.profile() as seen:
        torch.testing.assert_close(ours(x), stock(x))
    assert [sum(event.name == name for event in seen.events()) for name in ("aten::batch_norm", "aten::relu")] == [1, 1]
    assert ours.conv(x).stride() == stock.conv(x).stride()


@pytest.mark.parametrize("make", Flow.__subclasses__())
def test_what_must_not_fuse(make):
    (ours, stock), x = pair(make), torch.randn(3, 8)
    torch.testing.assert_close(ours(x), stock(x))
    with torch.inference_mode():
        torch.testing.assert_close(ours(x), stock(x))
    assert len(ours.seen) == len(stock.seen)


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.load_state_dict({name: value * 2 for name, value in model.state_dict().items()}),
        lambda model: model.norm.running_mean.add_(1),
        lambda model: setattr(model.head, "weight", nn.Parameter(torch.ones(3, 120))),
        lambda model: setattr(model, "norm", nn.Tanh()),
        lambda model: setattr(model, "factor", 3),
        lambda model: model.norm.register_forward_hook(lambda _, __, y: -y),
        lambda model: model.norm.train(),
        lambda model: model.half().float(),
    ],
)
def test_later_changes_count(change):
    (ours, stock), x = pair(Residual), torch.randn(2, 4, 5, 6)
    ours(x), change(ours), change(stock)
    torch.testing.assert_close(ours(x), stock(x))


@pytest.mark.parametrize("training", [False, True])
def test_it_still_learns(training):
    models, x = pair(Residual), torch.randn(2, 4, 5, 6)
    with torch.enable_grad():
        grads = [
            torch.autograd.grad(model.train(training)(x).square().sum(), [*model.parameters()]) for model in models
        ]
    torch.testing.assert_close(*grads, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("batch_first", [False, True])
def test_multihead_attentions_masks(batch_first):
    ours, stock = pair(lambda: nn.MultiheadAttention(16, 2, batch_first=batch_first))
    q, k = (torch.randn((3, n, 16) if batch_first else (n, 3, 16)) for n in (4, 5))
    hidden = torch.arange(5) >= torch.tensor([5, 2, 4])[:, None]
    for masks in (
        {},
        {"attn_mask": torch.randn(6, 4, 5)},
        {"key_padding_mask": hidden, "attn_mask": torch.eye(4, 5).flip(1) > 0},
    ):
        for weights in (False, True):
            torch.testing.assert_close(*(model(q, k, k, need_weights=weights, **masks) for model in (ours, stock)))


@pytest.mark.parametrize(("make", "shape"), [(mlp, (3, 64)), (Residual, (2, 4, 5, 6)), (Attends, (2, 5, 32))])
def test_copied_pickled_and_compiled(make, shape):
    (ours, stock), x = pair(make), torch.randn(shape)
    ours(x)
    for same in (
        copy.deepcopy(ours),
        pickle.loads(pickle.dumps(ours)),
        torch.export.export(ours, (x,)).module(),
        torch.compile(ours, fullgraph=True, backend="aot_eager"),
    ):
        torch.testing.assert_close(same(x), stock(x))


@pytest.mark.parametrize("target", ["cpu", "sim"])
@pytest.mark.parametrize(("method", "levels"), [("w8a8", 127), ("w8a16", 127), ("w4a16", 7)])
def test_quantised(method, levels, target):
    (ours, stock), x = pair(mlp, method, target=target, exclude=["4"]), torch.randn(30, 64)
    assert 0 < (ours(x) - stock(x)).norm() < 2 / levels * stock(x).norm()
    assert "0.weight" not in ours.state_dict() and type(ours[4]) is nn.Linear
    assert (ours[0].weight - stock[0].weight).abs().max() <= 0.6 / levels * stock[0].weight.abs().max()


def test_under_autocast_layers_keep_their_weights_type():
    (ours, stock), x = pair(mlp), torch.randn(3, 64).bfloat16()
    with torch.autocast("cpu"):
        result = ours(x)
    torch.testing.assert_close(result, stock(x.float()))


def test_the_time_of_each_layer():
    ours, _ = pair(mlp, target="sim", chip="910B3")
    ours(torch.randn(900, 64))
    with kukri.profile() as profile:
        ours(torch.randn(3, 64))
    times = layer_times(ours)
    assert list(times) == ["0", "3", "4"] and times.time_us == pytest.approx(profile.time_us)
    assert profile.kernels[0].chip == "910B3" and "modelled" in str(times)


@pytest.mark.parametrize(
    ("make", "options", "error", "message"),
    [
        (list, {}, TypeError, "model is a list"),
        (mlp, {"quantize": "int8"}, ValueError, "quantize is 'int8'"),
        (mlp, {"group_size": 48}, ValueError, "group_size is 48"),
        (mlp, {"target": "gpu"}, ValueError, "no target 'gpu'"),
        (mlp, {"exclude": ["head"]}, ValueError, "matches no module"),
        (lambda: mlp().double(), {}, TypeError, "0.weight is torch.float64"),
        (lambda: mlp().to("meta"), {}, ValueError, "0.weight has no values"),
    ],
)
def test_mistakes_are_named(make, options, error, message):
    with pytest.raises(error, match=message):
        optimize(make(), **options)
