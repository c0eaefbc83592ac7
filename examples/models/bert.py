"""Sentence embeddings from a BERT encoder. With --target sim, in float16 on the virtual NPU under the checker."""

import argparse

import torch
from transformers import AutoModel, AutoTokenizer

import kukri.torch

SENTENCES = ["A man is eating food.", "A man is eating a piece of bread.", "The girl is carrying a baby."]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2")
parser.add_argument("--target", choices=["cpu", "sim"], default="cpu")
options = parser.parse_args()

tokens = AutoTokenizer.from_pretrained(options.model)(SENTENCES, padding=True, return_tensors="pt")
model = AutoModel.from_pretrained(options.model, dtype=torch.float16 if options.target == "sim" else torch.float32)
kukri.torch.optimize(model, target=options.target)

with torch.no_grad(), kukri.check():
    states = model(**tokens).last_hidden_state.float()
embeddings = torch.nn.functional.normalize((states * tokens["attention_mask"][..., None]).sum(1))
if options.target == "sim":
    print(kukri.torch.layer_times(model))
for sentence, similarity in zip(SENTENCES, embeddings @ embeddings[0], strict=True):
    print(f"{similarity:5.2f}  {sentence}")
