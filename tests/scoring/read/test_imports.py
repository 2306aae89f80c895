"""Judgments and photos share the layouts of gold and runs."""

import json

import pytest

from scoring import InputError, read_gold
from scoring.read.given.hints import Hints, Understood
from scoring.read.given.options import ReadOptions
from scoring.read.judgments import read_judgments
from scoring.read.photos import read_photos
from scoring.read.runs import read_runs
from tests.scoring.read.test_real_files import COCO
from tests.scoring.read.writers import zipped


def hints(**options):
    return Hints(ReadOptions(**options))


@pytest.mark.parametrize(
    ("text", "min_grade"),
    [
        ("image,tag,relevant\np1,sea,1\np1,sky,0\n", None),
        ("image,tag,label\np1,sea,Yes\np1,sky,no\n", None),
        ("image,tag,correct\np1,sea,TRUE\np1,sky,FALSE\n", None),
        ("p1 sea 1\np1 sky 0\n", None),
        ("p1 0 sea 3\np1 0 sky 2\n", 3),
        ("id,tag,rating\np1,sea,4\np1,sky,3\n", 4),
        ("ImageID,Source,LabelName,Confidence\np1,v,sea,1\np1,v,sky,0\n", None),
        ('{"p1": {"sea": 1, "sky": 0}}', None),
        ('{"p1": {"sea": 0.8, "sky": 0.3}}', 0.5),
        ("id,sea,sky\np1,1,0\n", None),
        (
            "photo_id,tag,outcome,votes,asked\n"
            "p1,sea,good,1,true\np1,sky,not_good,1,true\n"
            "p1,a,unjudged,0,true\np1,b,disputed,2,true\n",
            None,
        ),
    ],
)
def test_what_serves_as_gold_serves_as_judgments(save, text, min_grade):
    records = read_judgments(save(text), min_grade=min_grade).records
    assert [(each.photo_id, each.tag, each.grade) for each in records] == [
        ("p1", "sea", "good"),
        ("p1", "sky", "not_good"),
    ]
    assert read_gold(save(text), min_grade=min_grade or 1) == {"p1": {"sea"}}


def test_lists_of_good_tags_are_judgments_with_a_warning(save):
    reading = read_judgments(save('{"p1": ["sea"]}'))
    assert [(each.tag, each.grade) for each in reading.records] == [("sea", "good")]
    assert "no other tag is judged" in reading.warnings[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,tag,rating\np,a,4\np,b,1\n", "--min-grade"),
        ("id,tag,rating\np,a,2\np,b,1\n", "--min-grade"),
        ('{"p": {"a": 5, "b": 1}}', "--min-grade"),
        ("id,tag,score\np,a,0.5\n", "like a run"),
        ("id,tag,ok\np,a,1\n", "--column grade=NAME"),
    ],
)
def test_judgments_on_an_unknown_scale_are_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        read_judgments(save(text))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("photo_id,tag\np1,sea\np2,dog\np1,old pier\n", {}),
        ("photo_id,title,label\np1,A,sea\np1,A,old pier\np2,B,dog\np2,B,dog\n", {}),
        ('id,label\np1,"sea,old pier"\np2,dog\n', {}),
        ("id,keywords\np1,sea\np1,old pier\np2,dog\n", {"layout": "long"}),
        (
            "a,b\np1,sea/old pier\np2,dog\n",
            {"column": ["photo_id=a", "tags=b"], "tag_separator": "/"},
        ),
        ("id,tag1,tag2\np1,sea,old pier\np2,dog,\n", {}),
        ("id,sea,old pier,dog\np1,1,1,0\np2,0,0,1\n", {"layout": "matrix"}),
        ("p1,sea,old pier\np2,dog\n", {}),
        ('{"p1": ["sea", "old pier"], "p2": ["dog"]}', {}),
        (
            '[{"id": "p1", "label": {"choices": ["sea", "old pier"]}},'
            ' {"id": "p2", "label": "dog"}]',
            {},
        ),
    ],
)
def test_photos_keep_their_tags(save, text, options):
    given = hints(**options)
    reading = read_photos(save(text, "photos.csv"), hints=given)
    assert [(photo.id, photo.tags) for photo in reading.records] == [
        ("p1", ["sea", "old pier"]),
        ("p2", ["dog"]),
    ]
    assert reading.warnings + given.unused() == []


def test_a_file_name_serves_as_id_and_image(save):
    folder = save({"photos.csv": 'filename,tags\nimg/p1.jpg,"sea,pier"\n', "img/p1.jpg": "x"})
    [photo] = read_photos(folder / "photos.csv").records
    assert (photo.id, photo.image_name, photo.tags) == ("img/p1.jpg", "img/p1.jpg", ["sea", "pier"])
    assert photo.image_path == folder / "img/p1.jpg"


def test_coco_annotations_with_a_folder_of_images(save):
    images = save({"p1.jpg": "x", "p2.jpg": "y"}, "images")
    photos = read_photos([save(json.dumps(COCO), "coco.json"), images]).records
    assert [(photo.tags, photo.image_name) for photo in photos] == [
        (["sea", "pier"], "images/p1.jpg"),
        (["dog"], "images/p2.jpg"),
    ]


def test_photos_in_a_legacy_encoding(save):
    path = save("photo_id,title\np,Grüne Wiese\n".encode("cp850"), "photos.csv")
    assert read_photos(path, hints=hints(encoding="cp850")).records[0].title == "Grüne Wiese"
    with pytest.raises(InputError, match="--encoding"):
        read_photos(path)
    assert "--encoding" in read_photos(save("photo_id,title\np,café\n".encode("cp1252"))).notes[0]


def test_a_preview_learns_the_layouts_and_columns_even_from_a_refusal(save):
    given = hints()
    read_runs(save("image,guess,prediction\np,1,sea\n"), name="a", hints=given)
    for text in ('id,tag\np,"sea, sun"\nq,"sea, sky"\n', "one,two\np,sea\n"):
        with pytest.raises(InputError):
            read_runs(save(text), name="b", hints=given)
    assert given.files == [
        Understood(
            "a", "long", ["wide"], {"image": "photo_id", "guess": None, "prediction": "tag"}
        ),
        Understood("b", None, ["long", "wide"], {"id": "photo_id", "tag": "tag"}),
        Understood("b", None, ["id-tags"], {"one": None, "two": None}),
    ]


OWN = {
    "publication": zipped(
        dict.fromkeys(["pool.csv", "credits.csv", "judgments.csv", "report.json"], "x")
    ),
    "backup": zipped({"manifest.json": "{}", "tables/study.jsonl": "[]"}),
    "scores by photo": "system,photo_id,MRR,S@1\na,p,0.5,0.0\n",
    "table of a Tagpool report": "system,MRR,photos,depth,provisional\na,0.5,2,10,false\n",
    "Tagpool report": '{\n  "photos": 2,\n  "depth": 10,\n  "provisional": false\n}',
}


@pytest.mark.parametrize("kind", OWN)
@pytest.mark.parametrize("read", [read_gold, read_runs, read_judgments, read_photos])
def test_tagpools_own_files_are_refused_by_name(save, read, kind):
    with pytest.raises(InputError, match=f"this is a .*{kind}"):
        read(save(OWN[kind]))
