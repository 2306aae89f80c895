"""Files in the shapes that real data sets and taggers use, through `tagpool score`."""

import json
import sys
import zipfile

import numpy as np
import pytest

from scoring import InputError, read_gold, read_run
from scoring.cli import main
from tests.scoring.read.test_saved_files import workbook
from tests.scoring.read.writers import saved, table, zipped

# Against this gold, RUN has an MRR of 0.5 and a recall of 1.
GOLD = "p1 0 sea 1\np1 0 pier 1\np1 0 sky 0\np2 0 dog 1\np2 0 cat 0\n"
RUN = '{"p1": ["sky", "sea", "pier"], "p2": ["cat", "dog"]}'
LISTS = {"photos.txt": "p1\np2\n", "tags.txt": "sea\npier\nsky\ndog\ncat\n"}
BOTH = "--photos photos.txt --vocabulary tags.txt"
SCORES = np.array([[0.6, 0.5, 0.9, 0.1, 0.0], [0.2, 0.1, 0.0, 0.5, 0.8]], np.float32)
FLAGS = np.array([[1, 1, 0, 0, 0], [0, 0, 0, 1, 0]])
COCO = {
    "images": [{"id": 11, "file_name": "p1.jpg"}, {"id": 12, "file_name": "p2.jpg"}],
    "categories": [
        {"id": 2 * n + 1, "name": tag} for n, tag in enumerate(LISTS["tags.txt"].split())
    ],
    "annotations": [
        {"image_id": image, "category_id": category}
        for image, category in [(11, 1), (11, 3), (11, 1), (12, 7)]
    ],
}
RESULTS = [
    {"image_id": image, "category_id": category, "score": score, "bbox": [0, 0, 1, 1]}
    for image, category, score in [
        (11, 1, 0.6),
        (11, 5, 0.9),
        (11, 3, 0.1),
        (12, 7, 0.2),
        (12, 9, 1),
    ]
]


def task(image, *choices):
    parts = [{"result": [{"type": "choices", "value": {"choices": each}}]} for each in choices]
    skipped = {"result": [], "was_cancelled": True}
    return {
        "id": 1,
        "data": {"image": f"/data/upload/2/9f8e7d6c-{image}"},
        "annotations": [*parts, skipped],
    }


@pytest.fixture
def score(save, tmp_path, monkeypatch, capsys):
    """Gives the MRR and recall, or None if refused; and the messages."""
    monkeypatch.chdir(tmp_path)
    save(LISTS, ".")

    def run(gold, run, flags=""):
        save(gold, "gold"), save(run, "run")
        status = main(
            ["gold", "run", "-m", "MRR", "-m", "recall@5", "--format", "json", *flags.split()]
        )
        out, err = capsys.readouterr()
        return None if status else tuple(json.loads(out)["systems"].popitem()[1].values()), err

    return run


GOLDS = {
    "commas under a singular name": ('id,label\np1,"sea,pier"\np2,dog\n', ""),
    "spaces under a singular name": ("id,label\np1,sea pier\np2,dog\n", "--tag-separator space"),
    "bars in one cell": ("image,labels\np1,sea|pier\np2,dog\n", ""),
    "plural file names": ('Filenames,labels\np1.jpg,"sea,pier"\np2.jpg,dog\n', ""),
    "label beside prediction": ("id,label,prediction\np1,sea;pier,x\np2,dog,y\n", ""),
    "an id and an image": ("id,file,tags\n1,img/p1.jpg,sea pier\n2,img/p2.jpg,dog\n", ""),
    "unknown names": ("a,b\np1,sea pier\np2,dog\n", "--column photo_id=a --column tags=b"),
    "open images": (
        "ImageID,Source,LabelName,Confidence\np1,v,sea,1\np1,v,pier,1\np1,v,sky,0\np2,v,dog,1\n",
        "",
    ),
    "fractional qrels": ("p1 0 sea 1.5\np1 0 pier 1\np1 0 sky 0.0\np2 0 dog 2.5\n", ""),
    "fractional json": (
        '{"p1": {"sea": 1.5, "pier": 1, "sky": 0}, "p2": {"dog": 2.5, "cat": 0}}',
        "",
    ),
    "soft labels": (
        "id,tag,score\np1,sea,.6\np1,pier,.5\np1,sky,.4\np2,dog,.9\n",
        "--min-grade 0.5",
    ),
    "three-column qrels": ("p1 sea 1\np1 pier 1\np1 sky 0\np2 dog 1\n", ""),
    "pairs without a header": ("p1,sea\np1,pier\np2,dog\n", ""),
    "several raters": (
        "id,tag,label,rater\np1,sea,1,a\np1,sea,1,b\np1,pier,1,a\n"
        "p1,sky,1,a\np1,sky,0,b\np2,dog,1,a\n",
        "",
    ),
    "id then tags": ("p1,sea,pier\np2,dog\n", ""),
    "id then a cell": ("p1,sea pier\np2,dog\n", ""),
    "id, space, commas": ("p1.jpg sea,pier\np2.jpg dog\n", ""),
    "id then tags, with a header": ("photo_id,tags\np1,sea,pier\np2,dog\n", "--layout id-tags"),
    "id then tags in a workbook": (workbook([["p1", "sea", "pier"], ["p2", "dog"]]), ""),
    "id then class numbers": ("p1 0 1\np2 3\n", "--vocabulary tags.txt"),
    "flags": ("image,sea,pier,sky,dog\np1,1,1,0,0\np2,0,0,0,1\n", ""),
    "flags as words": (
        "image,sea,pier,sky,dog\np1,True,True,False,False\np2,False,False,False,True\n",
        "",
    ),
    "crosses": ("image;sea;pier;sky;dog\np1;x;x;;\np2;;;;x\n", ""),
    "flags of -1": ("image,sea,pier,sky,dog\np1,1,1,-1,-1\np2,-1,-1,-1,1\n", ""),
    "flags in cells": ('id,labels\np1,"[1, 1, 0, 0, 0]"\np2,"[0, 0, 0, 1, 0]"\n', BOTH),
    "flags in lines": ("1 1 0 0 0 \n0 0 0 1 0 \n", BOTH),
    "flags in an array": (saved(np.save, FLAGS.astype(bool)), BOTH),
    "coco": (json.dumps(COCO), ""),
    "label studio": (
        json.dumps(
            [task("p1.jpg", ["sea", "pier"], ["sea", "pier", "sky"]), task("p2.jpg", ["dog"])]
        ),
        "",
    ),
    "label studio's short json": (
        '[{"id": "p1", "label": {"choices": ["sea", "pier"]}}, {"id": "p2", "label": "dog"}]',
        "",
    ),
    "sidecars": (
        {"p1.txt": "sea, pier", "p1.jpg": "x", "p2.jpg.txt": "dog", "p2.jpg": "x"},
        "",
    ),
}
RUNS = {
    "commas under a singular name": ('id,prediction\np1,"sky,sea,pier"\np2,"cat,dog"\n', ""),
    "alternating lines": ("sky 0.9 sea 0.7 pier 0.3\ncat 0.5 dog 0.4\n", "--ids photos.txt"),
    "alternating percentages": ("id,tags\np1,sky 90 sea 70 pier 30\np2,cat 50 dog 40\n", ""),
    "value": (
        '{"p1": [{"name": "sea", "value": 0.2}, {"name": "sky", "value": 0.9}, '
        '{"name": "pier", "value": 0.1}], '
        '"p2": [{"name": "cat", "value": 1}, {"name": "dog", "value": 0}]}',
        "",
    ),
    "distances": (
        "id,tag,distance\np1,sea,.2\np1,sky,.1\np1,pier,.2\np2,dog,.9\np2,cat,.3\n",
        "--column rank=distance",
    ),
    "another column": ("id,tags,guess\np1,x,sky sea pier\np2,y,cat dog\n", "--column tags=guess"),
    "npy": (saved(np.save, SCORES), BOTH),
    "npy with an extra axis": (saved(np.save, SCORES[:, None]), BOTH),
    "one of two matrices": (saved(np.savez, a=-SCORES, b=SCORES), f"{BOTH} --column score=b"),
    "file names": ('image,tags\nimg/p2.jpg,"cat,dog"\nimg/p1.jpg,"sky,sea,pier"\n', ""),
    "a zip of one run": (zipped({"mine.json": RUN, "README.md": "Mine"}), ""),
}


@pytest.mark.parametrize("kind", GOLDS)
def test_gold(score, kind):
    scores, messages = score(GOLDS[kind][0], RUN, GOLDS[kind][1])
    assert scores == (0.5, 1), messages


@pytest.mark.parametrize("kind", RUNS)
def test_runs(score, kind):
    scores, messages = score(GOLD, *RUNS[kind])
    assert scores == (0.5, 1), messages


def test_coco_results_take_their_names_from_the_annotations(score, save):
    assert score(json.dumps(COCO), json.dumps(RESULTS))[0] == (0.5, 1)
    save(json.dumps(COCO), "coco.json")
    assert score(GOLD, json.dumps(RESULTS), "--vocabulary coco.json")[0] == (0.5, 1)


def test_one_npz_serves_as_gold_and_as_run(score):
    both = saved(np.savez, y_true=FLAGS, y_score=SCORES)
    assert score(both, both, "--photos photos.txt")[0] == (0.5, 1)


def test_unrelated_flags_share_nothing(score):
    scores, messages = score(
        "0 1 0 0 0 0\n0 0 0 1 1 0\n", "1 0 0 0 0 0\n0 1 0 0 0 1\n", "--ids photos.txt"
    )
    assert scores == (0, 0)
    assert "columns have no names" in messages


@pytest.mark.parametrize(
    "vocabulary",
    [
        "sea\npier\nsky\ndog\ncat",
        "pier      1\nsea       0\nsky       2\ndog       3\ncat       4\n",
        "0: sea\n1: pier\n2: sky\n3: dog\n4: cat\n",
        "tag_id,name,count\n70,sea,9\n9,pier,8\n8,sky,7\n1,dog,6\n2,cat,5\n",
        "/m/01,sea\n/m/0b,pier\n/m/03,sky\n/m/04,dog\n/m/05,cat\n",
        '["sea", "pier", "sky", "dog", "cat"]',
        '{"pier": 1, "sea": 0, "sky": 2, "dog": 3, "cat": 4}',
        '{"id2label": {"0": "sea", "1": "pier", "2": "sky", "3": "dog", "4": "cat"}}',
        saved(np.save, ["sea", "pier", "sky", "dog", "cat"]),
    ],
)
def test_forms_of_a_vocabulary(score, save, vocabulary):
    save(vocabulary, "tags.txt")
    assert score(GOLD, saved(np.save, SCORES), BOTH)[0] == (0.5, 1)


@pytest.mark.parametrize(
    "photos", ["photo_id\np1\np2\n", "image,x\np1.jpg,1\np2.jpg,2\n", '["p1", "p2"]']
)
def test_forms_of_a_list_of_photos(score, save, photos):
    save(photos, "photos.txt")
    assert score(GOLD + "p3 0 sea 1\n", saved(np.save, SCORES), BOTH)[0] == (0.5, 1)


PLANET = "id,label\n" + "".join(
    f"p{n},{tags}\n" for n, tags in enumerate(["sea pier", "dog", "sea", "sea dog", "pier dog"], 1)
)
REFUSALS = {
    "words that combine": (
        PLANET,
        RUN,
        "",
        '"sea pier". With --layout wide',
        "--layout wide --photos photos.txt",
    ),
    "parts that the run has": (
        "id,label\np1,sea pier\np2,dog\n",
        RUN,
        "",
        "its parts",
        "--tag-separator space",
    ),
    "commas and spaces": (
        GOLD,
        'id,tag\np1,"sky, sea, pier"\np2,"cat, dog"\n',
        "",
        "its parts",
        "--tag-separator comma",
    ),
    "more cells than names": (
        "photo_id,tags\np1,sea,pier\np2,dog\n",
        RUN,
        "",
        "3 cells",
        "--layout id-tags",
    ),
    "class numbers": (
        GOLD,
        '{"p1": [2, 0, 1], "p2": [4, 3]}',
        "",
        "are numbers",
        "--vocabulary tags.txt",
    ),
    "rows without ids": (
        GOLD,
        saved(np.save, SCORES),
        "--vocabulary tags.txt",
        "names no photo",
        BOTH,
    ),
    "cyrillic": (
        "id,tags\np1,sea pier\np2,dog\np3,море\n".encode("cp1251"),
        RUN,
        "",
        "not UTF-8",
        "--encoding cp1251 --photos photos.txt",
    ),
    "code page 850": (
        "id,tags\np1,sea pier\np2,dog\np3,grün\n".encode("cp850"),
        RUN,
        "",
        "encoding",
        "--encoding cp850 --photos photos.txt",
    ),
    "scores as gold": (
        "id,sea,pier,dog\np1,.9,.8,.1\np2,.1,.2,.7\n",
        RUN,
        "",
        "swapped",
        "--min-grade 0.5",
    ),
}


@pytest.mark.parametrize("kind", REFUSALS)
def test_a_refusal_names_an_option_that_works(score, kind):
    gold, run, flags, cause, remedy = REFUSALS[kind]
    scores, message = score(gold, run, flags)
    assert (scores, cause in message, remedy.split()[0] in message) == (None, True, True), message
    assert score(gold, run, remedy)[0] == (0.5, 1)


NAN = SCORES.copy()
NAN[1, 2] = np.nan


@pytest.mark.parametrize(
    ("run", "flags", "message"),
    [
        (saved(np.save, SCORES[:, :4]), BOTH, "4 columns, but tags.txt has 5 tags"),
        (saved(np.save, SCORES.T), BOTH, "5 rows and 2 columns, but photos.txt has 2 ids. If each"),
        (saved(np.save, SCORES[:1]), BOTH, "1 row of tags, but photos.txt has 2 ids"),
        (saved(np.save, NAN), BOTH, 'tag "sky" for photo "p2" is NaN'),
        ("id,sea,sky\np1,0.5,0.1\np2,0.2,nan\n", "", 'tag "sky" for photo "p2" is NaN'),
        (saved(np.save, SCORES)[:-3], BOTH, "cut off"),
        (saved(np.save, np.array([{"sea": 1}, {}])), BOTH, "pickle"),
        (saved(np.savez, a=SCORES, b=SCORES), BOTH, "several matrices"),
        ('{"p1": [2, 5]}', "--vocabulary tags.txt", 'no class "5": its 5 go from 0 to 4'),
        ('{"p1": [1, 0, 0], "p2": [0, 1], "p3": [1]}', "", "only 0 and 1"),
        ('{"p1": ["sea", 0.5, 0.4], "p2": [0.1]}', "", "look like scores"),
        ('{"requestId": "1", "tags": [{"name": "sea", "confidence": 0.9}]}', "", "names no photo"),
        ('[{"label": "sea", "score": 0.9}, {"label": "sky", "score": 0.1}]', "", "names no photo"),
        (
            '{"p1": {"labelAnnotations": [{"description": "sea"}]}, "p2": {"error": {"code": 8}}}',
            "",
            "error",
        ),
        (
            '{"a/p1.jpg": ["sea"], "b/p1.jpg": ["sea"]}',
            "",
            '"a/p1.jpg", "b/p1.jpg" could each be "p1"',
        ),
        (RUN, "--layout matrix", '--layout "matrix" fits no file'),
        (RUN, "--layout sideways", "Use one of trec, qrels"),
        (RUN, "--column tags=guess", '--column tags="guess" fits no file'),
        (RUN, "--column guess", "Write ROLE=NAME"),
        (RUN, "--encoding klingon", "encoding cannot be"),
    ],
    ids=range(20),
)
def test_refusals(score, run, flags, message):
    scores, messages = score(GOLD, run, flags)
    assert (scores, message in messages) == (None, True), messages


@pytest.mark.parametrize(
    ("run", "flags", "warning"),
    [
        (
            "p1 Q0 sky 1 0.1 s\np1 Q0 sea 2 0.8 s\n",
            "",
            "rank column contradicts the scores on 1 photo",
        ),
        ("id,tag,rank,score\np1,sky,1,0.1\np1,sea,2,0.8\n", "", "contradicts the scores"),
        ('{"p1": {"sky": 1, "sea": 2}}', "", "like ranks"),
        ("id,tag,score\np1,sky,1\np1,sea,2\n", "", "like ranks"),
        ('{"p1": [{"tag": "sea", "match": 0.2}]}', "", "--column score=match"),
        ("id,tag,likelihood\np1,sky,0.1\np1,sea,0.9\n", "", "--column score=likelihood"),
        ('id,tag,rank\np1,"sea,sky",1\np2,"dog,ant",1\n', "", "one long tag"),
        (workbook([["id", "tags"], ["p1", "sea"], ["p2", "=A1"]]), "", "first on line 3"),
        (RUN, "--vocabulary tags.txt", "tags.txt was not used"),
        (RUN, "--tag-separator ;", "--tag-separator was not used"),
        (RUN, "--encoding cp1251", "--encoding was not used"),
    ],
    ids=range(11),
)
def test_warnings(score, run, flags, warning):
    scores, messages = score(GOLD, run, flags)
    assert scores and any(
        line.startswith("Warning") and warning in line for line in messages.splitlines()
    ), messages


def test_row_numbers_and_foreign_tags_are_pointed_out(score, save):
    assert "row numbers" in read_run(save("id,tag\np,1\np,2\nq,3\nq,4\n")).warnings[0]
    ours, theirs = ([f"{word}{n}" for n in range(40)] for word in ("sea", "sky"))
    messages = score(json.dumps({"p": ours}), json.dumps({"p": [*theirs, "sea1"]}))[1]
    assert "shares only 1 of its 41 tags" in messages


def test_a_test_split(score):
    gold = GOLD + "".join(f"q{n} 0 sea 1\n" for n in range(8))
    scores, messages = score(gold, RUN)
    assert (scores, "list them with --photos" in messages) == ((0.1, 0.2), True)
    scores, messages = score(gold, RUN.replace("{", '{"q1": ["sea"], '), "--photos photos.txt")
    assert (scores, "lacks" in messages) == ((0.5, 1), False)


def test_harrisons_lists_with_a_matrix_for_some_photos(score, save):
    save("x/p2.jpg\nx/p3.jpg\nx/p1.jpg\n", "data_list.txt")
    assert score("dog \nsky \nsea pier \n", saved(np.save, SCORES), BOTH)[0] == (0.5, 1)


def test_a_zip_of_several_runs(save, capsys):
    runs = {"runs/a.json": RUN, "runs/b.txt": "p1 Q0 sea 1 1 b\n", "__MACOSX/runs/._a.json": "x"}
    for path in (save(zipped(runs), "runs.zip"), save(runs, "folder")):
        assert main([str(save(GOLD, "gold")), str(path), "-m", "S@1", "--format", "json"]) == 0
        assert json.loads(capsys.readouterr().out)["systems"] == {
            "a": {"S@1": 0},
            "b": {"S@1": 0.5},
        }


def test_sidecars_of_one_name_stay_apart_and_an_empty_one_has_no_tags(save):
    files = {"sea/1.txt": "pier, old boat", "dog/1.txt": "", "README.txt": "Made by a tagger"}
    assert read_run(save(files)) == {"dog/1": [], "sea/1": ["pier", "old boat"]}


def test_tags_with_spaces_and_commas_stay_whole_under_a_singular_name(save):
    tags = ["golden retriever", "pickup, pickup truck", "tabby", "sports car", "tabby"]
    gold = read_gold(save(table([("id", "label"), *enumerate(tags)])))
    assert (list(gold.values()), gold.warnings) == ([{tag} for tag in tags], [])


def test_workbooks_with_escapes_and_strict_names(save):
    sound = zipfile.ZipFile(save(workbook([["id", "tags"], ["p", "sea_x000D_\nold pier"]])))
    strict = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
    usual = b"http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    parts = {
        name: sound.read(name).replace(usual, strict).replace(b"_x005F", b"")
        for name in sound.namelist()
    }
    assert read_run(save(zipped(parts), "strict")) == {"p": ["sea", "old pier"]}


def test_parquet_without_its_extra(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r'pip install "tagpool\[parquet\]"'):
        read_run(save(b"PAR1\x15\x04"))


def test_a_gold_keeps_its_labels_and_splits(save):
    for text in (
        "id,tag,label,split\np,sea,2,test\np,sky,0,test\nq,sun,1,train\n",
        "id,tag,grade,split\np,sea,very good,test\np,sky,not good,test\nq,sun,good,train\n",
        'id,tags,split\np,"{""sea"": 2, ""sky"": 0}",test\nq,"{""sun"": 1}",train\n',
    ):
        gold = read_gold(save(text))
        assert (list(gold.labelled), gold.labels.tolist()) == ([["sea", "sky"], ["sun"]], [2, 0, 1])
        assert gold.splits == ["test", "train"]
    assert read_gold(save("id,sea,sun,split\np,1,0,test\nq,0,1,\n")).splits == ["test", ""]
