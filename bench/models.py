"""Whole models against eager PyTorch with the same threads, what quantisation costs, and a call's overhead."""

import argparse
import copy
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
import torch.nn.functional as F
from operators import race
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

import kukri.torch

BERT, RESNET, CHAT = "google-bert/bert-base-uncased", "resnet18.a1_in1k", "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = " ".join((Path(__file__).parent.parent / "LICENSE").read_text().split())
METHODS = ("w8a8", "w8a16", "w4a16")


def optimized(model: Any, method: str | None = None, **options: Any) -> Any:
    return kukri.torch.optimize(copy.deepcopy(model), method, **options)


def compare(label: str, call: Callable[[Any], Callable[[], Any]], ours: Any, stock: Any, seconds: float) -> None:
    first, second = call(ours), call(stock)
    first(), second()
    mine, peer = race(first, second, seconds)
    print(f"| {label} | {1e3 * mine:.1f} | {1e3 * peer:.1f} | {peer / mine:.2f} |", flush=True)


def called_with(*args: Any, **kwargs: Any) -> Callable[[Any], Callable[[], Any]]:
    return lambda model: partial(model, *args, **kwargs)


def tokens_of(name: str, batch: int, length: int) -> Any:
    ids = AutoTokenizer.from_pretrained(name)(TEXT, verbose=False)["input_ids"]
    return torch.tensor(ids[: batch * length]).view(batch, length)


def bert(dtype: Any, seconds: float) -> None:
    stock = AutoModel.from_pretrained(BERT, dtype=dtype)
    for method in (None, "w8a8"):
        ours = optimized(stock, method)
        for batch, length in ((1, 32), (1, 128), (1, 512), (8, 128)):
            label = f"BERT, {batch} x {length} tokens" + (f", {method}" if method else "")
            compare(label, called_with(tokens_of(BERT, batch, length)), ours, stock, seconds)


def resnet(dtype: Any, seconds: float) -> None:
    stock = timm.create_model(RESNET, pretrained=True).eval().to(dtype)
    for layout in (torch.contiguous_format, torch.channels_last):
        ours = optimized(stock.to(memory_format=layout))
        for batch in (1, 16):
            images = torch.randn(batch, 3, 224, 224).to(dtype, memory_format=layout)
            label = f"ResNet-18, batch {batch}" + ", channels last" * (layout == torch.channels_last)
            compare(label, called_with(images), ours, stock, seconds)


def chat(dtype: Any, seconds: float) -> None:
    stock = AutoModelForCausalLM.from_pretrained(CHAT, dtype=dtype)
    ours = optimized(stock)
    for length in (32, 128, 512):
        prefill = called_with(tokens_of(CHAT, 1, length), logits_to_keep=1)
        compare(f"SmolLM2, prefill of {length} tokens", prefill, ours, stock, seconds)
    prompt = tokens_of(CHAT, 1, 128)

    def decoder(model: Any) -> Callable[[], None]:
        cache = model(prompt, logits_to_keep=1).past_key_values

        def decode() -> None:
            token = prompt[:, -1:]
            for _ in range(16):
                token = model(token, past_key_values=cache).logits.argmax(-1)
            cache.crop(-16)

        return decode

    for method in (None, *METHODS):
        label = "SmolLM2, decoding 16 tokens after 128" + (f", {method}" if method else "")
        compare(label, decoder, optimized(stock, method), stock, seconds)


def accuracy() -> None:
    print("\n| weights | SmolLM2: perplexity | same next token | BERT: mean cosine of its states |\n|---|--:|--:|--:|")
    chat_model, encoder = (
        AutoModelForCausalLM.from_pretrained(CHAT, dtype=torch.float32),
        AutoModel.from_pretrained(BERT),
    )
    ids, encoder_ids = tokens_of(CHAT, 4, 448), tokens_of(BERT, 4, 128)
    chosen, states = chat_model(ids).logits.argmax(-1), encoder(encoder_ids).last_hidden_state
    for method, group in ((None, 64), *((method, 64) for method in METHODS), ("w4a16", 32)):
        result = optimized(chat_model, method, group_size=group)(ids, labels=ids)
        same = (result.logits.argmax(-1) == chosen).float().mean()
        ours = optimized(encoder, method, group_size=group)(encoder_ids).last_hidden_state
        cosine = F.cosine_similarity(ours, states, -1).mean()
        label = f"w4a16, groups of {group}" if method == "w4a16" else method or "float32"
        print(f"| {label} | {result.loss.exp():.3f} | {same:.1%} | {cosine:.4f} |", flush=True)


def overhead() -> None:
    print("\n| call on 4 x 4 arrays | NumPy (us) | torch (us) |\n|---|--:|--:|")
    arrays = np.ones((4, 4), np.float32), torch.ones(4, 4)
    for name, count in (("relu", 1), ("add", 2), ("matmul", 2), ("linear", 2), ("softmax", 1), ("layer_norm", 1)):
        calls = [partial(getattr(kukri, name), *[x] * count) for x in arrays]
        times = [np.median(timeit.repeat(call, number=2000, repeat=25)) / 2000 for call in calls]
        print(f"| {name} | {1e6 * times[0]:.2f} | {1e6 * times[1]:.2f} |")


def main() -> None:
    models = {"bert": bert, "resnet": resnet, "chat": chat}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join([*models, "accuracy", "overhead"]))
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--seconds", type=float, default=4)
    options = parser.parse_args()
    parts = options.only.split(",")
    torch.set_grad_enabled(False)
    print(f"{kukri.get_num_threads()} threads, PyTorch {torch.__version__}, {options.dtype}")
    print("\n| model | Kukri (ms) | PyTorch (ms) | ratio |\n|---|--:|--:|--:|")
    for name in parts:
        if name in models:
            models[name](getattr(torch, options.dtype), options.seconds)
    for name, measure in (("accuracy", accuracy), ("overhead", overhead)):
        if name in parts:
            measure()


if __name__ == "__main__":
    main()
