"""Runs from images through the Python API, with tiny random models and two real ones."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image

from scoring import InputError
from scoring.baselines import PhotoRecord, recommend
from scoring.systems.images.features import Extractor
from tests.image_models import SMALL_MODEL, clip_cosines, coloured_photos
from tests.scoring.read.test_saved_files import workbook

pytestmark = [pytest.mark.models, pytest.mark.slow]

CLASSIFIER, ZERO_SHOT = "image-classifier", "zero-shot"
WORDS = ["sea", "sun", "new york", "dog", "car"]


@pytest.fixture
def photos(tmp_path):
    return coloured_photos(tmp_path / "images")


@pytest.fixture
def run(tiny_clip, tmp_path):
    def run(photos, strategies=CLASSIFIER, **options):
        options = {"models": tiny_clip, "cache": tmp_path / "cache"} | options
        return recommend(photos, strategies, **options)

    return run


@pytest.fixture
def features_of(tmp_path):
    def features_of(paths, *models):
        extractor = Extractor(tmp_path / "cache")
        digests = extractor.digests([PhotoRecord(str(path), image_path=path) for path in paths])
        found = [extractor.model(str(model), needs_text=False) for model in models]
        features = extractor.images(digests, found)
        assert not extractor.problems
        return features.vectors[[features.rows[str(path)] for path in paths]]

    return features_of


@pytest.fixture
def copy(tiny_clip, tmp_path):
    return shutil.copytree(tiny_clip, tmp_path / "copy")


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_a_real_model_from_the_hub_learns_the_colours(run, photos, features_of):
    import timm
    import torch

    result = run(photos, models=SMALL_MODEL)
    assert [tags[:1] for tags in result.runs[CLASSIFIER].values()] == [p.gold_tags for p in photos]
    assert result.provenance[CLASSIFIER]["model"].startswith(f"{SMALL_MODEL} (revision ")

    network = timm.create_model(f"hf-hub:{SMALL_MODEL}", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    paths = [photo.image_path for photo in photos[:2]]
    with torch.no_grad():
        expected = network(torch.stack([transform(Image.open(path)) for path in paths])).numpy()
    assert features_of(paths, SMALL_MODEL) == pytest.approx(unit(expected), abs=1e-4)


def test_the_default_model_knows_a_car(run, reference):
    car = PhotoRecord("car", image_path=min((reference / "flickr-cars").glob("*.jpg")))
    result = run([car], ZERO_SHOT, models=(), vocabulary=["a dog", "#Sports_Car", "food"])
    assert result.runs[ZERO_SHOT]["car"][0] == "#Sports_Car"


def test_zero_shot_ranks_as_clip_itself_does(run, photos, tiny_clip):
    bare = [PhotoRecord(photo.id, image_path=photo.image_path) for photo in photos]
    result = run(bare, ZERO_SHOT, vocabulary=WORDS, depth=4)
    cosines = clip_cosines(tiny_clip, [photo.image_path for photo in photos], WORDS)
    expected = [[WORDS[tag] for tag in np.argsort(-row)[:4]] for row in cosines]
    assert list(result.runs[ZERO_SHOT].values()) == expected
    assert len(set(map(tuple, expected))) > 1


def test_two_models_stand_side_by_side_and_no_random_pooler_is_used(
    photos, features_of, tiny_clip, tiny_vit
):
    import transformers

    paths = [photo.image_path for photo in photos[:3]]
    given = transformers.AutoImageProcessor.from_pretrained(tiny_vit)(
        [Image.open(path) for path in paths], return_tensors="pt"
    )
    vit = transformers.ViTForImageClassification.from_pretrained(tiny_vit).vit
    expected = unit(vit(**given).last_hidden_state[:, 0].detach().numpy())
    both = features_of(paths, tiny_clip, tiny_vit)
    assert both == pytest.approx(np.hstack([features_of(paths, tiny_clip), expected]), abs=1e-5)


@pytest.mark.parametrize("split", ["test", "dev", None])
def test_the_tags_of_other_splits_change_nothing(run, photos, split):
    photos[15:] = [replace(photo, split=split) for photo in photos[15:]]
    changed = [replace(photo, gold_tags=["leak"], tags=["leak"]) for photo in photos[15:]]
    first, second = (run(each, [CLASSIFIER, ZERO_SHOT]) for each in (photos, photos[:15] + changed))
    assert (first.runs, first.provenance) == (second.runs, second.provenance)


def test_without_a_split_or_gold_tags_each_photo_is_tagged_from_the_others_own(run, photos):
    photos = [
        replace(photo, split=None, gold_tags=None, tags=[f"#{photo.gold_tags[0]}", photo.id])
        for photo in photos
    ]
    result = run(photos, depth=100, normalize="hashtag")
    for photo in photos:
        assert result.runs[CLASSIFIER][photo.id][0] == photo.tags[0][1:]
        assert photo.id not in result.runs[CLASSIFIER][photo.id]
    assert result.provenance[CLASSIFIER]["corpus"] == "the own tags of 21 photos"


def test_no_head_tags_the_twin_of_an_image_that_it_saw(run, photos):
    photos[0].gold_tags = ["secret"]
    twins = [replace(photos[0], id=split, split=split) for split in ("train", "test")]
    result = run(photos + twins)
    rankings = result.runs[CLASSIFIER]
    assert "secret" in rankings["p20"]
    assert "secret" not in rankings["p0"] + rankings["train"] + rankings["test"]
    assert '("test") had the very image of a training photo' in result.warnings[0]


def test_three_photos_with_one_tag(run, photos):
    three = [replace(photo, split=None, gold_tags=["only"]) for photo in photos[:3]]
    assert list(run(three).runs[CLASSIFIER].values()) == [["only"]] * 3


def test_a_vocabulary_limits_the_classifier(run, photos):
    rankings = run(photos, vocabulary=["red", "blue", "pink"]).runs[CLASSIFIER]
    assert {tag for tags in rankings.values() for tag in tags} == {"red", "blue"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tags.txt", "\ufeffsea\r\n\r\n new york \r\nsea\r\n"),
        ("tags.csv", "hashtag\nsea\nnew york\n"),
        ("tags.csv", "My tags;\n;\nid;name\n0;sea\n1;new york\n"),
        ("tags.csv", "Tags\nsea\nnew york\n"),
        ("tags.csv", 'sea\r\n"new york"\r\n'),
        ("tags.xlsx", workbook([["My list"], [], ["Tags"], ["sea"], ["new york"]])),
        ("tags.json", '{"tags": ["sea", "new york"]}'),
    ],
    ids=lambda value: value if isinstance(value, str) else "workbook",
)
def test_a_vocabulary_as_people_save_it(run, photos, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    result = run(photos[:1], ZERO_SHOT, vocabulary=tmp_path / name)
    assert sorted(result.runs[ZERO_SHOT]["p0"]) == ["new york", "sea"]


def test_a_workbook_without_a_header_is_refused_with_the_remedy(run, photos, tmp_path):
    (tmp_path / "tags.xlsx").write_bytes(workbook([["sea"], ["sun"]]))
    with pytest.raises(InputError, match="Write tag in a cell above"):
        run(photos[:1], ZERO_SHOT, vocabulary=tmp_path / "tags.xlsx")


def test_photos_that_gold_tags_displace_are_counted(run, photos):
    photos[0].tags, photos[0].gold_tags = ["mine"], []
    assert "nothing from 1 photo with own tags alone" in run(photos).warnings[0]


def test_missing_and_broken_images_are_listed_and_skipped(run, photos):
    photos[0].image_path.unlink()
    photos[1].image_path.write_bytes(photos[1].image_path.read_bytes()[:200])
    photos[2].image_path, photos[2].image_url = None, "https://photos.invalid/2.jpg"
    photos[3].image_path = None
    result = run(photos)
    assert sorted(result.problems) == [
        'Photo "p0": the image file is missing.',
        'Photo "p1": the image is damaged or cut off. Copy or download it again.',
        'Photo "p2": its image is given only as a URL.',
        'Photo "p3": it has no image.',
    ]
    assert "`tagpool fetch_images`" in result.warnings[1]
    assert [bool(tags) for tags in result.runs[CLASSIFIER].values()] == [False] * 4 + [True] * 17
    assert result.provenance[CLASSIFIER]["corpus"] == "the gold tags of 11 training photos"
    with pytest.raises(InputError, match=r"No photo has a usable image.*fetch_images"):
        run(photos[1:3], ZERO_SHOT)


def test_a_model_sees_every_kind_of_image_as_a_person_does(features_of, tiny_clip, tmp_path):
    values = np.add.outer(np.arange(40) * 4, np.arange(60)).astype(np.uint8)
    grey, turned = Image.fromarray(values), Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    grey.convert("RGB").save(tmp_path / "plain.png")
    grey.save(tmp_path / "grey.png")
    grey.convert("RGBA").save(tmp_path / "alpha.png")
    grey.convert("CMYK").save(tmp_path / "cmyk.tif")
    Image.fromarray(values.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    grey.rotate(90, expand=True).save(tmp_path / "turned.png", exif=turned)
    paths = sorted(path for path in tmp_path.iterdir() if path.is_file())
    features = features_of(paths, tiny_clip)
    assert len(paths) == 6
    assert features == pytest.approx(np.tile(features[0], (6, 1)), abs=1e-5)

    sizes = {"dot.png": (1, 1), "strip.png": (30_000, 1), "huge.jpg": (7000, 5000)}
    for name, size in sizes.items():
        Image.new("RGB", size, "white").save(tmp_path / name)
    white = features_of([tmp_path / name for name in sizes], tiny_clip)
    assert white == pytest.approx(np.tile(white[0], (3, 1)), abs=1e-5)


def test_interrupted_work_resumes_and_then_needs_no_model(run, photos, tmp_path, monkeypatch):
    def interrupt(stage, done, total):
        if stage.startswith("Running") and done >= 8:
            raise KeyboardInterrupt

    both = [CLASSIFIER, ZERO_SHOT]
    whole = run(photos, both, cache=tmp_path / "other")
    with pytest.raises(KeyboardInterrupt):
        run(photos, both, progress=interrupt, device="cpu")
    resumed = run(photos, both, device="cpu")
    assert resumed.notes[0].startswith("tiny-clip: 8 images from the cache, and 13 computed on cpu")

    monkeypatch.setattr("scoring.systems.images.network.Network", None)
    for photo in photos:
        photo.image_path = photo.image_path.rename(photo.image_path.with_suffix(".moved"))
    assert run(photos, both).runs == resumed.runs == whole.runs


def test_new_weights_in_the_same_folder_are_another_model(run, photos, copy):
    from safetensors.numpy import load_file, save_file

    run(photos, models=copy)
    weights = load_file(copy / "model.safetensors")
    weights["visual_projection.weight"] *= -1
    save_file(weights, copy / "model.safetensors")
    assert "0 images from the cache" in run(photos, models=copy).notes[0]

    del weights["visual_projection.weight"]
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(InputError, match=r'lacks the weights "visual_projection\.weight"'):
        run(photos, models=copy)


def test_a_model_that_fails_stops_the_work_and_leaves_torch_as_it_was(run, photos, copy):
    import torch
    from safetensors.numpy import load_file, save_file

    weights, threads = load_file(copy / "model.safetensors"), torch.get_num_threads()
    weights["visual_projection.weight"] *= np.nan
    save_file(weights, copy / "model.safetensors")
    with pytest.raises(InputError, match="cannot be run: it gives values that are not numbers"):
        run(photos, models=copy)
    assert torch.get_num_threads() == threads


def test_several_writers_share_a_cache(tmp_path):
    from scoring.systems.images.cache import open_cache

    keys, vectors = list(map(str, range(40))), np.eye(40, dtype=np.float32)

    def fill(order):
        with open_cache(tmp_path, "model") as cache:
            for row in order:
                cache.add([keys[row]], vectors[[row]])
            return cache.vectors(keys)

    with ThreadPoolExecutor(3) as threads:
        for found in threads.map(fill, [range(40), range(40), range(39, -1, -1)]):
            assert (found == vectors).all()


def test_a_damaged_cache_is_named(run, photos, tmp_path):
    run(photos)
    [file] = (tmp_path / "cache").iterdir()
    file.write_bytes(b"rubbish" * 100)
    with pytest.raises(InputError, match=rf"^cache/{file.name}: .* or delete it"):
        run(photos)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"auto_map": {"AutoModel": "mine.Model"}}, "asks for code or files from elsewhere"),
        ({"text_config": {"_attn_implementation": "some/kernel"}}, "asks for code"),
        ({"model_type": "resnet"}, "cannot compare an image with a tag"),
        ({"projection_dim": 7}, '"copy" cannot be loaded'),
    ],
)
def test_a_model_with_unfit_settings_is_refused(run, photos, copy, settings, message):
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | settings))
    with pytest.raises(InputError, match=message):
        run(photos, ZERO_SHOT, models=copy)


@pytest.mark.parametrize(
    ("name", "renamed", "message"),
    [
        ("model.safetensors", "pytorch_model.bin", "has no model.safetensors"),
        ("config.json", "config.old", "has no config.json"),
        ("preprocessor_config.json", "old", "cannot be loaded"),
        ("tokenizer.json", "old", "tokenizer"),
    ],
)
def test_a_model_that_lacks_a_file_is_refused(run, photos, copy, name, renamed, message):
    (copy / name).rename(copy / renamed)
    with pytest.raises(InputError, match=message):
        run(photos, ZERO_SHOT, models=copy)


@pytest.mark.parametrize(
    ("strategy", "part", "options", "message"),
    [
        (CLASSIFIER, slice(None), {"device": "cuda:99"}, 'no device "cuda:99".*auto, cpu'),
        (CLASSIFIER, slice(None), {"models": "no/such/folder"}, "there is no such folder"),
        (CLASSIFIER, slice(None), {"corpus": {"c": ["sea"]}}, "A corpus is of no use"),
        (CLASSIFIER, slice(15, None), {}, "no photo is in it.*sample --uniform"),
        (CLASSIFIER, slice(14, None), {}, "at least 2 training photos"),
        (CLASSIFIER, slice(0), {}, "There are no photos"),
        (ZERO_SHOT, slice(15, None), {}, "Give a vocabulary"),
        (ZERO_SHOT, slice(None), {"vocabulary": []}, "one tag a line"),
        (ZERO_SHOT, slice(None), {"vocabulary": ["sea, sun"]}, 'only the tag "sea, sun"'),
        (ZERO_SHOT, slice(None), {"models": ["a/b", "c/d"]}, "takes one model"),
        ("vote", slice(None), {}, "A model is for the strategies"),
    ],
)
def test_bad_input_is_refused_before_any_inference(
    run, photos, tmp_path, strategy, part, options, message
):
    with pytest.raises(InputError, match=message):
        run(photos[part], strategy, **options)
    assert not (tmp_path / "cache").exists()


def test_the_size_is_told_before_a_download_and_offline_only_a_kept_model_serves(tmp_path):
    program = (
        "import sys; from scoring.systems.images.locating import locate\n"
        "print(locate(sys.argv[1], needs_text=False, progress=lambda *_: None))"
    )

    def find(**variables):
        env = os.environ | {"HF_HUB_CACHE": str(tmp_path)} | variables
        command = [sys.executable, "-c", program, SMALL_MODEL]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False)

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        refused = find(HF_ENDPOINT=nowhere).stderr
        assert "has not been downloaded, and the Hugging Face hub cannot be reached" in refused
        online = find()
        assert f"Downloading {SMALL_MODEL} (47 MB).\n" in online.stderr
        assert find(HF_ENDPOINT=nowhere).stdout == find(HF_HUB_OFFLINE="1").stdout == online.stdout
    assert online.stdout.startswith(f"{SMALL_MODEL} (revision ")
