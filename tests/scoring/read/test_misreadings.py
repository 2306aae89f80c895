"""Files that look like something else: each is read rightly, or a message says how to."""

import json

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from scoring import InputError, evaluate, read_gold, read_run
from scoring.cli import main
from scoring.read.given.hints import Hints
from scoring.read.given.options import ReadOptions
from scoring.read.photos import read_photos
from scoring.read.runs import read_runs
from tests.scoring.read.writers import saved, table, zipped

TAGS = ["sea", "sun", "sky", "dog", "cat"]
SCORES = np.array([[0.6, 0.5, 0.9, 0.1, 0.2], [0.2, 0.1, 0.3, 0.5, 0.8], [0.1, 0.9, 0.2, 0.4, 0.3]])
FLAGS = np.array([[1, 1, 0, 0, 0], [0, 0, 0, 1, 0], [0, 0, 1, 0, 1]])
RUN = {
    "p1": ["sky", "sea", "sun", "cat", "dog"],
    "p2": ["cat", "dog", "sky", "sea", "sun"],
    "p3": ["sun", "dog", "cat", "sky", "sea"],
}
GOLD = {"p1": {"sea", "sun"}, "p2": {"dog"}, "p3": {"sky", "cat"}}
MRR = pytest.approx((1 / 2 + 1 / 2 + 1 / 3) / 3)
PHOTOS = list(RUN)
CLASSES = (-SCORES).argsort()
BYTES = (SCORES * 255).astype(np.uint8)


def matrix(values, names=TAGS, **extra):
    rows = zip(PHOTOS, *extra.values(), *values.T.tolist(), strict=True)
    return table([("image", *extra, *names), *rows])


def lines(values, mark=" "):
    rows = zip(PHOTOS, values.tolist(), strict=True)
    return "".join(mark.join([photo, *map(str, row)]) + "\n" for photo, row in rows)


def keyed(write):
    return json.dumps({photo: write(tags) for photo, tags in RUN.items()})


def scored(tags, tag, score):
    return [{tag: name, score: 0.9 - n / 10} for n, name in enumerate(tags)][::-1]


@pytest.fixture
def score(save, tmp_path, monkeypatch, capsys):
    """Gives the MRR, or None if refused; and the messages."""
    monkeypatch.chdir(tmp_path)
    save({"ids.txt": "p1\np2\np3\n", "back.txt": "p3\np2\np1\n"}, ".")

    def run(gold, run, flags="", suffix=""):
        files = [save(gold, f"gold{suffix}").name, save(run, f"run{suffix}").name]
        status = main([*files, "-m", "MRR", "--format", "json", *flags.split()])
        out, err = capsys.readouterr()
        return None if status else json.loads(out)["systems"]["run"]["MRR"], err

    return run


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("width", [640, 800, 640]),
        ("aspect", [1.5, 1.33, 1.78]),
        ("label", [0, 3, 2]),
        ("label", [0, 1, 1]),
        ("idx", [3, 10, 17]),
    ],
)
def test_a_column_unlike_the_scores_is_no_tag(save, name, cells):
    run = read_run(save(matrix(SCORES, **{name: cells})))
    assert run == RUN
    assert f'not read as tags: "{name}"' in run.warnings[0]


def test_several_index_columns_are_passed_over(save):
    run = read_run(save(matrix(SCORES, **{"": [0, 1, 2], "Unnamed: 0": [0, 1, 2]})))
    assert (run, run.warnings) == (RUN, [])


@pytest.mark.parametrize("extra", [{"fold": [0, 1, 2]}, {"is_valid": [True, False, True]}])
def test_a_fold_is_no_gold_tag(save, extra):
    assert read_gold(save(matrix(FLAGS, **extra))) == GOLD


@pytest.mark.parametrize("form", ["{}", "prob_{}", "{}_score"])
def test_the_vocabulary_picks_and_names_columns(save, form):
    path = save(matrix(SCORES, list(map(form.format, TAGS)), loss=[0.99, 0.7, 0.95]))
    assert read_run(path, vocabulary=TAGS[::-1]) == RUN


@pytest.mark.parametrize("cell", ["n/a", "failed"])
def test_a_stray_word_in_a_matrix_is_named(save, cell):
    with pytest.raises(InputError, match='tag "cat" for photo "p2"'):
        read_run(save(matrix(SCORES).replace("0.8", cell)))


@pytest.mark.parametrize("name", ["prediction", "tags"])
def test_a_matrix_beside_text_names_its_layout(save, name):
    path = save(matrix(SCORES, **{name: ["sky", "cat", "sun"]}))
    assert "--layout matrix" in read_run(path).warnings[0]
    assert read_run(path, layout="matrix") == RUN


@pytest.mark.parametrize("mark", [",", " "])
def test_savetxt_with_a_header(save, mark):
    path = save(saved(np.savetxt, SCORES, delimiter=mark, header=mark.join(TAGS)))
    assert read_run(path, ids=PHOTOS) == RUN


def test_savetxt_of_class_numbers(save):
    assert read_run(save(saved(np.savetxt, CLASSES)), ids=PHOTOS, vocabulary=TAGS) == RUN


@pytest.mark.parametrize("columns", [None, {"photo_id": "__index_level_0__"}])
def test_the_index_of_a_parquet_file(tmp_path, columns):
    content = dict(zip(TAGS, SCORES.T, strict=True)) | {"__index_level_0__": PHOTOS}
    parquet.write_table(pa.table(content), tmp_path / "run")
    assert read_run(tmp_path / "run", columns=columns) == RUN


@pytest.mark.parametrize(
    "text",
    [
        "sea 90\nsun 80\nsky 41\ndog 20\ncat 7\n",
        "".join(f"n0144{9 - n} {t}\n" for n, t in enumerate(TAGS)),
    ],
)
def test_vocabularies_with_counts_or_synsets(save, text):
    assert read_run(save(saved(np.save, SCORES)), ids=PHOTOS, vocabulary=save(text, "v.txt")) == RUN


@pytest.mark.parametrize("run", [SCORES, BYTES, CLASSES])
def test_arrays_pair_up_by_position(score, run):
    assert score(saved(np.save, FLAGS), saved(np.save, run), suffix=".npy")[0] == MRR
    assert evaluate(gold=FLAGS, run=run, measures="MRR")["MRR"] == MRR


def test_whole_scores_with_a_vocabulary(save):
    assert read_run(save(saved(np.save, BYTES)), ids=PHOTOS, vocabulary=TAGS) == RUN


def test_matrices_of_different_widths(score):
    found, message = score(saved(np.save, FLAGS), saved(np.save, SCORES[:, 1:]), "--photos ids.txt")
    assert (found, "4 columns, but gold has 5" in message) == (None, True)
    with pytest.raises(InputError, match=r"4 columns, but .* has 5"):
        evaluate(gold=FLAGS, run=SCORES[:, 1:])


def test_class_numbers_are_no_tags_for_assessors(save):
    [run] = read_runs(save(saved(np.save, CLASSES)), hints=Hints(photos=PHOTOS))
    assert "give --vocabulary" in run.warnings[-1]


def test_two_lists_that_could_name_the_rows(score):
    gold, run = saved(np.save, FLAGS), saved(np.save, SCORES)
    messages = score(gold, run, "--ids ids.txt --photos back.txt")[1]
    assert "Warning: run: its rows are named by back.txt" in messages
    assert "only 3 of" not in messages
    assert score(gold, run, "--ids ids.txt")[0] == MRR


def test_evaluate_keeps_to_its_photos():
    scores = evaluate(gold=GOLD, run=SCORES[2:], photos=["p3"], vocabulary=TAGS, measures="MRR")
    assert (scores, scores.photos, scores.warnings) == ({"MRR": 1 / 3}, ["p3"], [])
    with pytest.warns(UserWarning, match="list them with photos="):
        evaluate(gold=GOLD, run={"p3": RUN["p3"]})


@pytest.mark.parametrize("mark", [" ", "\t"])
@pytest.mark.parametrize("width", [3, 4, 5])
@pytest.mark.parametrize("layout", [None, "matrix", "id-tags"])
def test_an_id_and_its_flags_are_no_trec_file(save, mark, width, layout):
    gold = read_gold(save(lines(FLAGS[:, :width], mark)), vocabulary=TAGS[:width], layout=layout)
    assert gold == {photo: tags.intersection(TAGS[:width]) for photo, tags in GOLD.items()}


def test_lines_that_are_qrels_too(save):
    flags = save("p1 0 1 1\np2 0 0 1\n")
    assert "--layout matrix" in read_gold(flags).warnings[0]
    assert read_gold(flags, vocabulary=TAGS[:3], layout="matrix")["p1"] == {"sun", "sky"}
    classes = save("p1 0 1 2\np2 0 3 4\np3 0 1\n")
    assert read_gold(classes, vocabulary=TAGS, layout="id-tags")["p2"] == {"sea", "dog", "cat"}


def test_flags_below_other_lines_get_a_warning(save):
    path = save("3\nsea sun sky dog cat\n" + lines(2 * FLAGS - 1))
    assert "1 and -1" in read_gold(path, layout="id-tags").warnings[0]


RANKS = [(photo, tag, rank) for photo, tags in RUN.items() for rank, tag in enumerate(tags)]


def test_triples_with_ranks_from_zero(save):
    assert read_run(save(table(RANKS))) == RUN


@pytest.mark.parametrize(
    "text",
    [
        table([("image", "tag", "score"), *RANKS]),
        table(sorted(RANKS)),
        keyed(lambda tags: {tag: tags.index(tag) for tag in tags}),
        keyed(lambda tags: {tag: tags.index(tag) + 1 for tag in TAGS}),
    ],
)
def test_ranks_that_pass_for_scores(save, text):
    assert "--column rank=score" in read_run(save(text)).warnings[0]
    run = read_run(save(text), columns={"rank": "score"})
    assert (run, run.warnings) == (RUN, [])


@pytest.mark.parametrize(
    "item",
    [
        "{n}. {tag} (in the background)",
        "{n}. {tag} (0.{n}5)",
        "{n}. **{tag}**: plain, and large",
        "{n}. **{tag}:** plain",
        "{n}. {tag} - in front",
        "{n}. {tag}\n   - It is large",
        "- {tag}\n  - It is large",
    ],
)
def test_a_language_models_remarks(save, item):
    def answer(tags):
        return "\n".join(item.format(n=n, tag=tag) for n, tag in enumerate(tags, 1))

    run = read_run(save(keyed(answer)))
    assert (run, "left out" in run.warnings[0]) == (RUN, True)


def test_a_language_models_lead(save):
    for lead in ("Tags: ", "Here are five keywords for it: ", "**Tags:** "):
        assert read_run(save(keyed(lambda tags: f"{lead}{', '.join(tags)}."))) == RUN  # noqa: B023
    run = read_run(save(keyed(lambda tags: f"Answer: {', '.join(tags)}")))
    assert "before the colon" in run.warnings[0]


def test_one_tag_of_several_words(score):
    gold, run = '{"p1": "sea view", "p2": "dog"}', '{"p1": ["sea view"], "p2": ["dog"]}'
    assert "give --tag-separator comma" in score(gold, run)[1]
    assert score(gold, run, "--tag-separator comma")[0] == 1


def test_a_separator_that_fits_one_file(score):
    gold, run = "id,tags\np1,sea sun\np2,dog\n", "id,tags\np1,sea|sun\np2,dog|cat\n"
    assert '"sea sun" is read as one tag' in score(gold, run, "--tag-separator pipe")[1]
    found, messages = score(gold, run, "--tag-separator space")
    assert (found, "run: --tag-separator does not fit" in messages) == (1, True)


def test_classes_with_several_names(save):
    tags = ["tabby, tabby cat", "pickup, pickup truck", "valley"]
    gold = read_gold(save(table([("photo_id", "label"), *zip(PHOTOS, tags, strict=True)])))
    assert list(gold.values()) == [{tag} for tag in tags]


def test_two_classes_named_0_and_1(score):
    assert score("id,label\np1,0\np2,1\n", '{"p1": ["1", "0"], "p2": ["1", "0"]}')[0] == 0.75


def test_tags_that_end_in_a_fraction(save):
    run = {"p1": ["web 2.0", "lens 1.8"], "p2": ["lens 1.8", "web 2.0"]}
    assert read_run(save(json.dumps(run))) == run
    assert read_run(save(table([("id", "tags"), *((p, ", ".join(run[p])) for p in run)]))) == run


def test_label_studio_with_two_questions(save):
    answers = {"topic": ["sea", "sun"], "quality": ["Sharp"]}
    result = [{"from_name": name, "value": {"choices": each}} for name, each in answers.items()]
    path = save(json.dumps([{"data": {"image": "p1"}, "annotations": [{"result": result}]}]))
    with pytest.raises(InputError, match="--column tags=topic"):
        read_gold(path)
    assert read_gold(path, columns={"tags": "topic"}) == {"p1": {"sea", "sun"}}


RESPONSES = {
    "azure": lambda tags: {
        "tags": scored(tags, "name", "confidence"),
        "description": {"tags": ["outdoor"], "captions": []},
        "requestId": "1",
    },
    "custom vision": lambda tags: {
        "id": tags[0],
        "predictions": [each | {"tagId": "x"} for each in scored(tags, "tagName", "probability")],
    },
    "imagga": lambda tags: {
        "result": {"tags": scored([{"en": tag} for tag in tags], "tag", "confidence")},
        "status": {"text": "", "type": "success"},
    },
    "keras": lambda tags: [["n01440764", *e.values()] for e in scored(tags, "tag", "score")],
    "score first": lambda tags: [[e["score"], e["tag"]] for e in scored(tags, "tag", "score")],
}


@pytest.mark.parametrize("kind", RESPONSES)
def test_responses_under_keys(save, kind):
    assert read_run(save(keyed(RESPONSES[kind]))) == RUN


@pytest.mark.parametrize("kind", ["azure", "custom vision", "imagga"])
def test_responses_as_sidecars(save, kind):
    files = {f"{photo}.json": json.dumps(RESPONSES[kind](tags)) for photo, tags in RUN.items()}
    assert read_run(save(files)) == RUN


def test_clarifai_with_an_id_and_an_address(save):
    output = {
        "input": {"id": "k7", "data": {"image": {"url": "https://example.org/p1.jpg"}}},
        "data": {"concepts": scored(["sea"], "name", "value")},
    }
    path = save(json.dumps([{"outputs": [output]}] * 2))
    with pytest.raises(InputError, match="photo_id=id or --column photo_id=url"):
        read_run(path)
    assert read_run(path, columns={"photo_id": "id"}) == {"k7": ["sea"]}
    assert list(read_run(path, columns={"photo_id": "url"})) == ["https://example.org/p1.jpg"]


def test_the_files_of_a_batch_are_one_run(save):
    def batch(*photos):
        responses = [
            {"labelAnnotations": scored(RUN[p], "description", "score"), "context": {"uri": p}}
            for p in photos
        ]
        return json.dumps({"responses": responses})

    files = {"output-1-to-2.json": batch("p1", "p2"), "output-3-to-3.json": batch("p3")}
    assert read_run(save(files)) == RUN


def test_zips_of_runs(save):
    text = "".join(f"{photo}.jpg {' '.join(tags)}\n" for photo, tags in RUN.items())
    runs = read_runs(save(zipped({"a.txt": text, "b.txt": text})))
    assert [(run.name, run["p1.jpg"]) for run in runs] == [("a", RUN["p1"]), ("b", RUN["p1"])]
    files = {f"{name}/{photo}.txt": ", ".join(RUN[photo]) for name in "ab" for photo in RUN}
    assert {run.name: run for run in read_runs(save(zipped(files)))} == {"a": RUN, "b": RUN}


def test_a_loose_sidecar_is_to_be_zipped(save):
    with pytest.raises(InputError, match="zip or folder"):
        read_run(save("sea, sun", "p1.txt"))


def test_open_images_as_photos(save):
    text = "ImageID,Source,LabelName,Confidence\np1,v,/m/01,1\np1,v,/m/02,0\np2,v,/m/02,1\n"
    hints = Hints(ReadOptions(layout="long"), vocabulary=["/m/01,sea", "/m/02,sun"])
    photos = read_photos(save(text, "labels.csv"), hints=hints).records
    assert ([photo.tags for photo in photos], hints.unused()) == ([["sea"], ["sun"]], [])


def test_a_named_column_is_not_asked_for_again(save):
    run = read_run(save("id,prompt,answer\np1,List,sea sun\n"), columns={"tags": "answer"})
    assert (run, "--column" in run.warnings[0]) == ({"p1": ["sea", "sun"]}, False)


def test_columns_in_reverse_order(save):
    scores = [("", *TAGS), *zip(PHOTOS, *SCORES.T.tolist(), strict=True)]
    ranks = [("image", *(f"label_{n}" for n in range(1, 6))), *((p, *RUN[p]) for p in RUN)]
    for rows in (scores, ranks):
        assert read_run(save(table([row[::-1] for row in rows]))) == RUN


def test_a_judged_tag_that_looks_like_a_number(save):
    text = "photo_id,tag,grade,excluded,late,imported,simulated\np1,1,good,false,false,true,false\n"
    assert read_gold(save(text)) == {"p1": {"1"}}
