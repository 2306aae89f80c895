"""A small file in each of the documented shapes. Each holds two photos."""

import bz2
import gzip
import io
import json
import lzma

from openpyxl import Workbook

LONG = "photo_id,tag,rank\n007,café,2\n007,new york,1\np2,null,1\n"
TREC = "007 Q0 new%20york 1 0.9 mine\n007 Q0 café 2 0.5 mine\np2 Q0 null 1 0.1 mine\n"
HARRISON = {"data_list.txt": "sea/1.jpg\ndog/2.jpg\n", "tag_list.txt": "sea sun \ndog \n"}

RUNS = {
    "trec.run": TREC,
    "commented.run": "# A comment\n" + TREC.replace(" ", "\t"),
    "trec.run.gz": gzip.compress(TREC.encode(), mtime=0),
    "long.csv": LONG,
    "long.tsv": LONG.replace(",", "\t"),
    "bars.txt": LONG.replace(",", "|"),
    "long.csv.bz2": bz2.compress(LONG.encode()),
    "long.csv.xz": lzma.compress(LONG.encode()),
    "marked.csv": LONG.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16.csv": LONG.encode("utf-16"),
    "utf-32.csv": LONG.encode("utf-32"),
    "windows.csv": LONG.encode("cp1252"),
    "decimal-commas.csv": "sep=;\nImage ID;Hashtag;Confidence\np1;a;0,4\np1;b;0,9\np2;c;0,1\n",
    "r.txt": '"photo_id" "tag" "rank"\n"1" "p1" "sea" 1\n"2" "p2" "new york" 1\n',
    "wide.csv": 'photo_id,tags,system\np1,"sea, new york",mine\np2,dog,mine\n',
    "lists.csv": "id,predictions,scores\np1,\"['a', 'b']\",\"[0.1, 0.2]\"\np2,['c'],[0.3]\n",
    "hashtags.csv": "photo_id,tags\np1,#sea #sun\np2,#dog\n",
    "numbered.csv": "photo_id,tag1,tag2\np1,sea,sun\np2,dog,\n",
    "lists.json": '{"p1": ["sea", "sun"], "p2": []}',
    "scores.json": '{"p1": {"sea": 0.4, "sun": 0.9}, "p2": {"dog": 1}}',
    "pairs.json": '{"p1": [["sea", 0.9], ["sun", 0.4]], "p2": [["dog", 1]]}',
    "objects.json": '{"p1": [{"tag": "sea", "score": 0.9}], "p2": [{"tag": "dog", "score": 1}]}',
    "records.json": '[{"photo_id": "p1", "tags": ["sea"]}, {"photo_id": "p2", "tags": ["dog"]}]',
    "columns.json": '{"photo_id": ["p1", "p2"], "tag": ["sea", "dog"], "rank": [1, 1]}',
    "split.json": '{"columns": ["photo_id", "tag"], "data": [["p1", "sea"], ["p2", "dog"]]}',
    "rows.jsonl": '{"photo_id": "p1", "tags": ["sea", "sun"]}\n{"photo_id": "p2", "tags": []}\n',
    "lines.txt": "sea sun\ndog\n",
}
GOLD = {
    "gold.qrels": "p1 0 new%20york 2\np1 0 sky 0\np2 0 dog 1\n",
    "labels.csv": "photo_id,tag,relevance\np1,sea,1\np1,sky,0\np2,dog,2\n",
    "labels.json": '{"p1": {"sea": 1, "sky": 0}, "p2": {"dog": 1}}',
    "grades.csv": "photo_id,tag,grade,assessor\np1,sea,Very good,a\np2,dog,Don’t know,a\n",
    "column.csv": 'photo_id,tags,gold_tags\np1,sea,"sun, sky"\np2,dog,pet\n',
    **{f"harrison/{name}": text for name, text in HARRISON.items()},
}


def sample_files():
    """Text or bytes, by path."""
    files = {"ids.txt": "p1\np2\n", "runs/book.xlsx": _workbook()}
    for folder, contents in (("runs", RUNS), ("gold", GOLD), ("photos", _photos())):
        files |= {f"{folder}/{name}": content for name, content in contents.items()}
    return files


def _workbook():
    book, file = Workbook(), io.BytesIO()
    for row in (["photo_id", "tag", "score"], [12, "sea", 0.2], [12, "sun", 0.7], ["p2", 7, 1]):
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def _photos():
    found = [
        {"id": id, "owner": "1@N00", "secret": "abc", "server": "1", "title": "Sea", "tags": "a b"}
        for id in ("101", "102")
    ]
    elements = "".join(
        "<photo " + " ".join(f'{key}="{value}"' for key, value in photo.items()) + "/>"
        for photo in found
    )
    return {
        "table.csv": 'id,author,keywords,category\n007,owner-1,"sea, new york",coast\np2,,dog,\n',
        "search.json": json.dumps({"photos": {"photo": found}, "stat": "ok"}),
        "search.xml": f'<rsp stat="ok"><photos>{elements}</photos></rsp>',
        "yfcc100m": _yfcc_row("101") + _yfcc_row("102"),
        **{f"harrison/{name}": text for name, text in HARRISON.items()},
    }


def _yfcc_row(photo):
    cells = [photo, "1@N00", "owner-1", "2010-01-01 10:00:00.0", "1262340000", "", "A+title", ""]
    cells += ["sea,new+york", "", "", "", "", f"http://example.org/{photo}/"]
    cells += [f"http://example.org/{photo}.jpg", "Attribution License", "http://example.org/by/"]
    cells += ["1", "1", "abc", "def", "jpg", "0"]
    return "\t".join(cells) + "\n"
