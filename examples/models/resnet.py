"""Classifies an image with ResNet-18, whose batch norms, residuals and ReLUs fuse into its convolutions."""

import argparse

import timm
import torch
from PIL import Image
from timm.data import ImageNetInfo, create_transform, resolve_model_data_config

import kukri.torch

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("image")
parser.add_argument("--model", default="resnet18.a1_in1k")
options = parser.parse_args()

model = kukri.torch.optimize(timm.create_model(options.model, pretrained=True).eval())
image = create_transform(**resolve_model_data_config(model))(Image.open(options.image).convert("RGB"))
with torch.no_grad():
    chances, classes = model(image[None])[0].softmax(-1).topk(3)
for chance, index in zip(chances.tolist(), classes.tolist(), strict=True):
    print(f"{chance:6.1%}  {ImageNetInfo().index_to_description(index)}")
