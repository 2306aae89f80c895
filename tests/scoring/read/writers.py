"""One run, written in every layout and form. Each writer gives a file's content, or for a folder
the content by name; `NEEDS_LISTS` are those that name neither photos nor, perhaps, tags.
"""

import csv
import io
import json
import zipfile

import numpy as np
import pandas as pd


def table(rows, **options):
    csv.writer(file := io.StringIO(), **options).writerows(rows)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def saved(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def frame_as(method, frame):
    getattr(frame, method)(file := io.BytesIO(), index=False)
    return file.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def forms(run, vocabulary):
    """By the layout that should be found and a name. `run` ranks all of `vocabulary`."""
    scored = {p: [(t, round(0.99 - n / 50, 2)) for n, t in enumerate(ts)] for p, ts in run.items()}
    # Where scores give the order, the file's own order must not.
    mixed = {photo: sorted(pairs) for photo, pairs in scored.items()}
    rows = [(photo, tag, score) for photo, pairs in mixed.items() for tag, score in pairs]
    matrix = np.array([[dict(pairs)[tag] for tag in vocabulary] for pairs in scored.values()])
    numbers = {photo: list(map(vocabulary.index, tags)) for photo, tags in run.items()}
    wide = pd.DataFrame({"image": list(run), "labels": list(run.values())})
    dense = pd.DataFrame(matrix, columns=vocabulary)

    def objects(tag_key, score_key, photo):
        return [{tag_key: tag, score_key: score} for tag, score in mixed[photo]]

    def keyed(value):
        return json.dumps({photo: value(photo) for photo in run})

    def cells(cell, header=("photo_id", "tags")):
        return table([header, *((photo, cell(photo)) for photo in run)])

    def lines(line):
        return "".join(line(photo) + "\n" for photo in run)

    def numbered(photo):
        return "\n".join(f"{rank}. {tag}" for rank, tag in enumerate(run[photo], 1))

    def google(photo):
        return {"labelAnnotations": objects("description", "score", photo)}

    def clarifai(photo):
        concepts = [{"id": "ai_1", **each} for each in objects("name", "value", photo)]
        return {"id": "f" * 32, "input": {"id": photo}, "data": {"concepts": concepts}}

    detections = [
        {"image_id": list(run).index(p), "category_id": vocabulary.index(t), "score": s - less}
        for p, t, s in rows
        for less in (0.5, 0)
    ]
    coco = {
        "images": [{"id": n, "file_name": photo} for n, photo in enumerate(run)],
        "categories": [{"id": n, "name": tag} for n, tag in enumerate(vocabulary)],
    }
    return {
        ("trec", ""): "".join(f"{p} Q0 {t.replace(' ', '%20')} 0 {s} s\n" for p, t, s in rows),
        ("long", "csv"): table([("photo_id", "tag", "score"), *rows]),
        ("long", "open images"): table(
            [("ImageID", "Source", "LabelName", "Confidence")]
            + [(photo, "machine", tag, score) for photo, tag, score in rows]
        ),
        ("long", "parquet"): frame_as(
            "to_parquet", pd.DataFrame(rows, columns=["id", "tag", "prob"])
        ),
        ("triples", "spaces"): "".join(f"{p} {t.replace(' ', '%20')} {s}\n" for p, t, s in rows),
        ("triples", "ranks"): table((p, n, t) for p in run for n, t in enumerate(run[p], 1)),
        ("wide", "commas"): cells(lambda p: ", ".join(run[p])),
        ("wide", "singular"): cells(lambda p: "|".join(run[p]), ("Filenames", "prediction")),
        ("wide", "parquet"): frame_as("to_parquet", wide),
        ("wide", "xlsx"): frame_as("to_excel", wide),
        ("wide", "alternating"): cells(lambda p: " ".join(f"{t} {s}" for t, s in mixed[p])),
        ("wide", "colons"): cells(lambda p: ", ".join(f"{t}:{s}" for t, s in mixed[p])),
        ("wide", "brackets"): cells(lambda p: "; ".join(f"{t} ({s:.1%})" for t, s in mixed[p])),
        ("wide", "scores first"): cells(lambda p: " ".join(f"{s} {t}" for t, s in mixed[p])),
        ("wide", "numbered"): cells(lambda p: f"Here are my tags:\n\n{numbered(p)}\n\nEnjoy!"),
        ("wide", "numbered inline"): cells(lambda p: numbered(p).replace("\n", ", ")),
        ("wide", "bullets"): cells(lambda p: "\n".join(f"- **{tag}**" for tag in run[p])),
        ("wide", "fenced"): cells(lambda p: f"```json\n{json.dumps(run[p])}\n```"),
        ("wide", "choices"): cells(lambda p: json.dumps({"choices": run[p]}), ("id", "label")),
        ("wide", "class numbers"): cells(lambda p: " ".join(map(str, numbers[p]))),
        ("wide", "response"): cells(lambda p: json.dumps(google(p))),
        ("wide", "pipeline"): json_lines(
            {"file": p, "predictions": objects("label", "score", p)} for p in run
        ),
        ("wide", "no ids"): table([["tags"], *([", ".join(tags)] for tags in run.values())]),
        ("columns", ""): table(
            [["id", *(f"tag{n + 1}" for n in range(len(vocabulary)))]] + [[p, *run[p]] for p in run]
        ),
        ("keyed", "lists"): json.dumps(run),
        ("keyed", "wrapped"): json.dumps({"model": "mine", "predictions": run}),
        ("keyed", "scores"): keyed(lambda p: dict(mixed[p])),
        ("keyed", "pipeline"): keyed(lambda p: objects("label", "score", p)),
        ("keyed", "default labels"): keyed(lambda p: [f"LABEL_{n}" for n in numbers[p]]),
        ("keyed", "alternating"): keyed(lambda p: [item for pair in mixed[p] for item in pair]),
        ("responses", "google"): keyed(google),
        ("responses", "google batch"): json.dumps(
            {"responses": [google(p) | {"context": {"uri": p}} for p in run]}
        ),
        ("responses", "google in order"): json.dumps({"responses": list(map(google, run))}),
        ("responses", "google lines"): json_lines({"image": p, "response": google(p)} for p in run),
        ("responses", "rekognition"): keyed(
            lambda p: {"Labels": objects("Name", "Confidence", p), "LabelModelVersion": "3.0"}
        ),
        ("responses", "azure 3"): keyed(
            lambda p: {"tags": objects("name", "confidence", p), "requestId": "1", "metadata": {}}
        ),
        ("responses", "azure 4"): keyed(
            lambda p: {"tagsResult": {"values": objects("name", "confidence", p)}}
        ),
        ("responses", "clarifai"): keyed(lambda p: {"status": {}, "outputs": [clarifai(p)]}),
        ("responses", "clarifai batch"): json.dumps({"outputs": list(map(clarifai, run))}),
        ("responses", "imagga"): keyed(
            lambda p: {
                "result": {"tags": [{"confidence": s, "tag": {"en": t}} for t, s in mixed[p]]}
            }
        ),
        ("coco", ""): json.dumps(coco | {"annotations": detections}),
        ("coco", "results"): json.dumps(
            [each | {"image_id": list(run)[each["image_id"]]} for each in detections]
        ),
        ("label-studio", "json"): json.dumps(
            [
                {"data": {"image": p}, "annotations": [{"result": [{"value": {"choices": ts}}]}]}
                for p, ts in run.items()
            ]
        ),
        ("label-studio", "csv"): table(
            [("annotation_id", "annotator", "topics", "id", "image")]
            + [
                (n, 1, json.dumps({"choices": run[p]}), n, f"/data/upload/3/0a1b2c3d-{p}")
                for n, p in enumerate(run)
            ]
        ),
        ("matrix", "csv"): dense.set_axis(list(run)).rename_axis("name").to_csv(),
        ("matrix", "unnamed index"): dense.set_axis(list(run)).to_csv(sep=";", decimal=","),
        ("matrix", "no ids"): dense.to_csv(index=False),
        ("matrix", "row numbers"): pd.DataFrame(matrix).to_csv(),
        ("matrix", "parquet"): frame_as("to_parquet", dense.assign(photo_id=list(run))),
        ("matrix", "savetxt"): saved(np.savetxt, matrix),
        ("matrix", "id first"): table(
            [photo, *row] for photo, row in zip(run, matrix, strict=True)
        ),
        ("matrix", "cells"): cells(lambda p: matrix[list(run).index(p)].tolist(), ("id", "logits")),
        ("matrix", "json"): json.dumps(matrix.tolist()),
        ("matrix", "npy"): saved(np.save, matrix.astype(np.float16)),
        ("matrix", "npy by column"): saved(np.save, np.asfortranarray(matrix)),
        ("matrix", "npy of classes"): saved(np.save, np.array(list(numbers.values()))),
        ("matrix", "npz"): saved(
            np.savez_compressed, ids=list(run), probs=matrix, classes=vocabulary
        ),
        ("lines", "commas"): lines(lambda p: ",".join(run[p])),
        ("lines", "class numbers"): lines(lambda p: " ".join(map(str, numbers[p]))),
        ("lines", "classes and scores"): lines(
            lambda p: " ".join(f"{vocabulary.index(t)} {s}" for t, s in mixed[p])
        ),
        ("lines", "pipeline"): json.dumps([objects("label", "score", p) for p in run]),
        ("id-tags", "commas"): table([photo, *tags] for photo, tags in run.items()),
        ("id-tags", "tab"): lines(lambda p: f"{p}\t{', '.join(run[p])}"),
        ("id-tags", "class numbers"): lines(lambda p: " ".join([p, *map(str, numbers[p])])),
        ("sidecars", "folder"): {f"{p}.txt": ", ".join(tags) for p, tags in run.items()},
        ("sidecars", "zip"): zipped({f"out/{p}.txt": "\r\n".join(ts) for p, ts in run.items()}),
        ("sidecars", "json"): {f"{p}.json": json.dumps(google(p)) for p in run},
    }
