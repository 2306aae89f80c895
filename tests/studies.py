"""Studies as plain data, with simulated grades, for the tests of reports and exports."""

import random
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pytrec_eval

from scoring.core import selection
from scoring.core.assembly import Assembly, PhotoColumns
from scoring.core.grades import Grade
from scoring.core.pooling import cut_ranking, pool_tags
from scoring.core.tally import GRADES, Assessor, Grades
from scoring.core.votes import PhotoVotes, Vote
from scoring.export import files
from scoring.read.runs import read_runs
from scoring.report import study

#: Our names for trec_eval's measures.
TREC = {"MRR": "recip_rank", "S@1": "success_1", "S@5": "success_5", "P@5": "P_5"}
LETTERS = {"V": Grade.VERY_GOOD, "G": Grade.GOOD, "N": Grade.NOT_GOOD, "D": Grade.DONT_KNOW}
AWKWARD_TAGS = [
    "new york",
    "100%",
    "%20",
    "#sun",
    "東京",
    "a\u3000b",
    "a\xa0b",
    "=1+1",
    "<b>",
    "007",
    "%no-tags",
    "Q0",
]
AWKWARD_NAMES = ["=1+1", "<b>", "50%_a&b"]


@dataclass
class StudyPhoto(PhotoVotes):
    id: str
    tags: list = ()
    gold_tags: list = ()
    topic: str = ""
    split: str = ""
    #: In the queue. By default the photos are queued in their order.
    position: int | None = None


@dataclass
class StudyRun:
    system: str
    #: By photo id, and already cut.
    rankings: dict
    pooled: bool = True
    provenance: dict = field(default_factory=dict)


@dataclass
class Draft:
    """A study that a test can change. `data()` gives its arrays."""

    photos: list
    runs: list = ()
    settings: dict = field(default_factory=dict)
    unblinded: list = ()
    #: Each of these has one more vote, so that the study knows them.
    excluded: list = ()

    def data(self):
        assembly = Assembly()
        for number, each in enumerate(self.photos):
            position = number if each.position is None else each.position
            retired = [*each.retired, *each.votes, *each.adjudications]
            row = [each.id, each.topic, each.split, each.overlap, position, each.tags]
            row += [each.gold_tags, each.pool, retired, each.pool_rankings or ()]
            assembly.add_photos(PhotoColumns._make([cell] for cell in row))
        numbers = {each.id: number for number, each in enumerate(self.photos)}
        for run in self.runs:
            assembly.add_run(run.system, pooled=run.pooled, provenance=run.provenance)
            known = {numbers[id]: tags for id, tags in run.rankings.items() if id in numbers}
            assembly.add_rankings(run.system, list(known), list(known.values()))
        data, places = assembly.finish(name="shore", **self.settings)

        given = [(0, "", Vote(name, Grade.GOOD), False) for name in self.excluded]
        for place, each in zip(places, self.photos, strict=True):
            given += [(place, tag, v, False) for tag, votes in each.votes.items() for v in votes]
            given += [(place, tag, vote, True) for tag, vote in each.adjudications.items()]
        if not given:
            return data
        photos, tags, votes, rulings = zip(*given, strict=True)
        names = list(dict.fromkeys(vote.assessor for vote in votes))
        grades = Grades(
            np.array(photos),
            data.pairs.find(np.array(photos), data.pairs.codes(tags)),
            np.array([names.index(vote.assessor) for vote in votes]),
            np.array([GRADES.index(vote.grade) for vote in votes]),
            np.array(rulings),
            np.array([vote.imported for vote in votes]),
            np.array([vote.simulated for vote in votes]),
        )
        people = [Assessor(name, name in self.excluded, name in self.unblinded) for name in names]
        return replace(data, grades=grades, assessors=people)


def on_drafts(function):
    """`function`, for a `Draft` in place of a study's arrays."""
    return lambda draft, *more, **named: function(draft.data(), *more, **named)


select, study_report, Exporter = map(
    on_drafts, (selection.select, study.study_report, files.Exporter)
)


def photo(id, grades="", **fields):
    """`grades` is like `sea:G sun:GN`: a letter per vote, by assessor-1, assessor-2 and so on."""
    votes = {
        tag: [
            Vote(f"assessor-{number}", LETTERS[letter]) for number, letter in enumerate(letters, 1)
        ]
        for tag, letters in (entry.split(":") for entry in grades.split())
    }
    return StudyPhoto(id, votes=votes, **fields)


def pooled_study(photos, runs, **settings):
    """`runs` maps a system to its rankings by photo id, each a list or a string of words."""
    runs = [
        StudyRun(
            system,
            {id: tags.split() if isinstance(tags, str) else tags for id, tags in rankings.items()},
        )
        for system, rankings in runs.items()
    ]
    for each in photos:
        rankings = [run.rankings.get(each.id, ()) for run in runs]
        each.pool = pool_tags(rankings)
        each.pool_rankings = rankings if settings.get("economy") else None
        each.overlap = settings.get("overlap", 1)
    people = {name: settings.pop(name, ()) for name in ("unblinded", "excluded")}
    return Draft(photos, runs, settings, **people)


def random_study(seed=0, *, photos=30, systems=("a", "b", "c"), judged=1.0, **settings):
    """With awkward tags and ids, short and empty lists, repeats, missing photos, and photos that
    nobody could grade.
    """
    rng = random.Random(seed)
    vocabulary = AWKWARD_TAGS + [f"tag{number}" for number in range(10)]
    made = [
        StudyPhoto(
            rng.choice(["{}", "#{}", "my photo {}", "{}%"]).format(number),
            tags=rng.sample(vocabulary, rng.randint(0, 8)),
            topic=rng.choice(["coast", "city", ""]),
            split=["train", "test"][number % 2],
        )
        for number in range(photos)
    ]
    runs = {
        system: {
            p.id: rng.choices(vocabulary, k=rng.choice([0, 2, 10, 10, 10]))
            for p in made[1:]
            if rng.random() < 0.9
        }
        for system in systems
    }
    data = pooled_study(made, runs, **settings)
    for number, each in enumerate(made):
        scale = [Grade.DONT_KNOW] if number % 7 == 3 else [*Grade, Grade.NOT_GOOD, Grade.NOT_GOOD]
        share = 1 if rng.random() < judged else rng.choice([0, 0.7])
        for tag in each.pool:
            if votes := [
                Vote(f"assessor-{n + 1}", rng.choice(scale))
                for n in range(each.overlap)
                if rng.random() < share
            ]:
                each.votes[tag] = votes
    return data


@cache
def _robust_runs(folder):
    return {
        path.name: {topic: cut_ranking(tags, 10) for topic, tags in read_runs(path)[0].items()}
        for path in sorted((folder / "runs").iterdir())
    }


def robust03(reference, **settings):
    """The pooled study, with no grades yet, and NIST's grades by topic and document."""
    runs = _robust_runs(reference / "robust03")
    with (reference / "robust03" / "robust03_qrels.txt").open() as file:
        qrels = pytrec_eval.parse_qrel(file)
    grades = {
        (topic, tag): Vote("nist", Grade.GOOD if label > 0 else Grade.NOT_GOOD)
        for topic, labels in qrels.items()
        for tag, label in labels.items()
    }
    return pooled_study([StudyPhoto(topic) for topic in qrels], runs, **settings), grades


def trec_eval(qrels, run):
    """pytrec_eval's per-photo values of the four measures, from the text of two files, in the order
    of the photos.
    """
    evaluator = pytrec_eval.RelevanceEvaluator(
        pytrec_eval.parse_qrel(qrels.splitlines()), {"recip_rank", "success", "P"}
    )
    found = evaluator.evaluate(pytrec_eval.parse_run(run.splitlines()))
    return {ours: [found[id][theirs] for id in sorted(found)] for ours, theirs in TREC.items()}
