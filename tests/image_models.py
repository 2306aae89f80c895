"""Tiny models with random weights, simulated pictures for them, and the mark `models`."""

import json
import string

import numpy as np
import pytest
from PIL import Image

from scoring.core.records import PhotoRecord
from scoring.systems.images.choices import has_extra

#: A real model of 47 MB, which is loaded through timm as VGG-16 is.
SMALL_MODEL = "timm/resnet18.a1_in1k"
COLOURS = {"red": (200, 30, 30), "green": (30, 170, 50), "blue": (30, 50, 200)}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("models") and not has_extra():
            item.add_marker(pytest.mark.skip(reason="no image models: run `make models`"))


def noisy_picture(path, colour, seed):
    pixels = np.random.default_rng(seed).normal(COLOURS[colour], 20, (40, 56, 3))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return path


def coloured_photos(folder, train=15, test=6):
    """p0, p1, … are red, green and blue in turn, and have their colour as their gold tag."""
    photos = []
    for number in range(train + test):
        colour = list(COLOURS)[number % 3]
        photos.append(
            PhotoRecord(
                f"p{number}",
                image_path=noisy_picture(folder / f"p{number}.png", colour, number),
                gold_tags=[colour],
                split="train" if number < train else "test",
            )
        )
    return photos


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    """Its tokenizer spells each word out."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("models") / "tiny-clip"
    letters = string.ascii_lowercase + "."
    tokens = [*letters, *(f"{letter}</w>" for letter in letters)]
    tokens += ["<|startoftext|>", "<|endoftext|>"]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    size = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
    }
    text = {
        "vocab_size": len(tokens),
        "bos_token_id": len(tokens) - 2,
        "eos_token_id": len(tokens) - 1,
        "max_position_embeddings": 32,
    }
    config = transformers.CLIPConfig(
        text_config=size | text,
        vision_config=size | {"image_size": 32, "patch_size": 8},
        projection_dim=16,
    )
    torch.manual_seed(0)
    transformers.CLIPModel(config).save_pretrained(folder)
    processor = {"image_processor_type": "CLIPImageProcessor", "size": 32, "crop_size": 32}
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))
    return folder


@pytest.fixture(scope="session")
def tiny_vit(tiny_clip):
    """A classifier, whose file holds no weights for the pooler of a bare ViT."""
    import torch
    import transformers

    folder = tiny_clip.with_name("tiny-vit")
    config = transformers.ViTConfig(
        hidden_size=24, intermediate_size=24, num_hidden_layers=1, num_attention_heads=2
    )
    config.update({"image_size": 32, "patch_size": 8})
    torch.manual_seed(0)
    transformers.ViTForImageClassification(config).save_pretrained(folder)
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(folder)
    return folder


def clip_cosines(folder, pictures, tags):
    """By transformers' own forward pass: a row for each picture, and a column for each tag."""
    import torch
    import transformers

    model = transformers.CLIPModel.from_pretrained(folder)
    texts = transformers.AutoTokenizer.from_pretrained(folder)(
        [f"a photo tagged {tag}." for tag in tags], padding=True, return_tensors="pt"
    )
    images = transformers.AutoImageProcessor.from_pretrained(folder)(
        [Image.open(picture) for picture in pictures], return_tensors="pt"
    )
    with torch.no_grad():
        return (model(**texts, **images).logits_per_image / model.logit_scale.exp()).numpy()
