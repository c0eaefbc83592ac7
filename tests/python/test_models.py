"""Pretrained models from Hugging Face against stock PyTorch. They are skipped where the hub cannot be reached."""

import copy
import runpy
import sys
from functools import cache
from pathlib import Path

import huggingface_hub
import pytest
import torch
import torch.nn.functional as F

import kukri
from kukri.torch import layer_times, optimize

pytestmark = pytest.mark.filterwarnings("ignore")
EXAMPLES = Path(__file__).parent.parent.parent / "examples/models"
BERT, RESNET = "sentence-transformers/all-MiniLM-L6-v2", "timm/resnet18.a1_in1k"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTENCES = ["The capital of France is", "A kernel author tunes tiles, and then measures them on the card."]


@cache
def pretrained(name):
    try:
        huggingface_hub.hf_hub_download(name, "model.safetensors")
    except OSError as error:
        pytest.skip(f"{name} cannot be downloaded: {error}")
    import timm
    from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

    if name == RESNET:
        return timm.create_model(f"hf-hub:{name}", pretrained=True).eval(), None
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left" if name == CHAT else "right")
    model = (AutoModelForCausalLM if name == CHAT else AutoModel).from_pretrained(name, dtype=torch.float32)
    return model, tokenizer(SENTENCES, padding=True, return_tensors="pt")


@pytest.fixture(autouse=True)
def inference():
    with torch.no_grad():
        yield


def assert_close(ours, stock, roundings=200):
    """Errors grow with depth, so both sides are held to the scale of the whole result."""
    assert (ours - stock).abs().max() <= roundings * torch.finfo(ours.dtype).eps * stock.abs().max()


def without_pytorchs_kernels(model, *args, **kwargs):
    model(*args, **kwargs)  # the first call finds out what can fuse
    with torch.profiler.profile() as seen:
        result = model(*args, **kwargs)
    theirs = {"aten::linear", "aten::convolution", "aten::layer_norm", "aten::gelu", "aten::silu", "aten::batch_norm"}
    assert not [event.name for event in seen.events() if event.name in theirs or "attention" in event.name]
    return result


def test_bert():
    stock, tokens = pretrained(BERT)
    ours = without_pytorchs_kernels(optimize(copy.deepcopy(stock)), **tokens)
    assert_close(ours.last_hidden_state, stock(**tokens).last_hidden_state)


def test_bert_in_float16_under_the_checker():
    stock, tokens = pretrained(BERT)
    model = optimize(copy.deepcopy(stock).half(), target="sim")
    with kukri.check(auto_sync=False):
        assert_close(model(**tokens).last_hidden_state, stock(**tokens).last_hidden_state, roundings=8)
    assert len(layer_times(model)) == 6 * 9 + 2  # six products, attention and two norms; the first norm and the pooler


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_resnet(layout):
    stock, _ = pretrained(RESNET)
    images = torch.randn(2, 3, 224, 224, generator=torch.Generator().manual_seed(1)).to(memory_format=layout)
    assert_close(without_pytorchs_kernels(optimize(copy.deepcopy(stock)), images), stock(images))


def test_chat_model():
    stock, tokens = pretrained(CHAT)
    model, real = optimize(copy.deepcopy(stock)), tokens["attention_mask"].bool()
    assert_close(without_pytorchs_kernels(model, **tokens).logits[real], stock(**tokens).logits[real])
    for prompt in (tokens, {"input_ids": tokens["input_ids"][1:]}):
        assert torch.equal(*(m.generate(**prompt, max_new_tokens=20, do_sample=False) for m in (model, stock)))


@pytest.mark.parametrize(("method", "least"), [("w8a8", 0.99), ("w8a16", 0.999), ("w4a16", 0.93)])
def test_quantised_embeddings_stay_close(method, least):
    stock, tokens = pretrained(BERT)
    real = tokens["attention_mask"].bool()
    ours, theirs = (m(**tokens).last_hidden_state[real] for m in (optimize(copy.deepcopy(stock), method), stock))
    assert least < F.cosine_similarity(ours, theirs).mean() < 1


def tiny(family, **options):
    """One of transformers' models with random weights, optimised and not."""
    import transformers

    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 1}
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(
        **sizes, **options, vocab_size=50, intermediate_size=64, initializer_range=0.3
    )
    stock = (transformers.AutoModel if family == "T5" else transformers.AutoModelForCausalLM).from_config(config).eval()
    return optimize(copy.deepcopy(stock)), stock


@pytest.mark.slow
@pytest.mark.parametrize("family", ["GPT2", "Gemma", "T5", "Qwen2", "Qwen3", "Mistral", "Cohere"])
def test_other_families(family):
    models, ids = tiny(family, **{"sliding_window": 3} if family == "Mistral" else {}), torch.arange(14).view(2, 7)
    more = {"decoder_input_ids": ids} if family == "T5" else {}
    assert_close(*(model(ids, **more)[0] for model in models))


def test_a_cache_that_grows_is_cut_and_is_shared():
    def logits(model):
        def step(token, cache):
            return model(torch.tensor([[token % 50]]), past_key_values=cache).logits

        cache = model(torch.arange(5)[None]).past_key_values
        results = [step(token, cache) for token in range(70)]
        branch = copy.copy(cache)
        branch.layers = [copy.copy(layer) for layer in cache.layers]
        results += [step(token, which) for token, which in enumerate([cache, branch, copy.deepcopy(cache)] * 2)]
        cache.crop(-9)
        return torch.cat(results + [step(token, which) for token, which in enumerate([cache, branch] * 3)])

    models = tiny("Llama")
    assert_close(*map(logits, models))
    assert torch.equal(*(model.generate(torch.arange(5)[None], num_beams=3, max_new_tokens=9) for model in models))


def test_joined_projections_follow_their_weights(tmp_path):
    (ours, stock), ids = tiny("Llama"), torch.arange(7)[None]
    ours(ids)
    for model in (ours, stock):
        model.model.layers[0].self_attn.k_proj.weight.mul_(3)
    ours.save_pretrained(tmp_path)
    for same in (ours, copy.deepcopy(ours), type(stock).from_pretrained(tmp_path)):
        assert_close(same(ids).logits, stock(ids).logits)
    with torch.enable_grad():
        grads = [torch.autograd.grad(m(ids, labels=ids).loss, [*m.parameters()]) for m in (ours, stock)]
    for pair in zip(*grads, strict=True):
        assert_close(*pair)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "command", "expected"),
    [
        (BERT, "bert.py", " 1.00  A man is eating food."),
        (RESNET, "resnet.py stripes.png", "%  "),
        (CHAT, "chat.py --quantize w8a16 --tokens 10", "Paris"),
    ],
)
def test_examples(model, command, expected, monkeypatch, tmp_path, capsys):
    from PIL import Image

    pretrained(model)
    Image.linear_gradient("L").save(tmp_path / "stripes.png")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", command.split())
    runpy.run_path(EXAMPLES / sys.argv[0])
    assert expected in capsys.readouterr().out
