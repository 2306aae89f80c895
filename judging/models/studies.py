"""A study and what is put into it: photos, runs and the pool."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from judging.models.handles import new_handle

MAX_DEPTH = 100
MAX_OVERLAP = 20
MAX_INSTRUCTIONS = 20_000
#: Starts the name of a study that is being imported or deleted. No address can hold it, so no page
#: or route reaches such a draft.
DRAFT_MARK = "~"
IS_DRAFT = Q(slug__startswith=DRAFT_MARK)
CONTEXT_FIELDS = {
    "title": "Title",
    "tags": "The owner’s tags",
    "owner": "Owner",
    "description": "Description",
    "licence": "Licence",
    "page_url": "Link to the photo’s page",
}
DEFAULT_INSTRUCTIONS = (
    "You will see one photo at a time, with a list of suggested tags. For each tag, decide how "
    "well it describes this photo. Use what you see and whatever is written beside the photo.\n\n"
    "Judge each tag by itself. Any number of a photo’s tags may be good, and their order means "
    "nothing."
)


def all_context_fields() -> list[str]:
    return list(CONTEXT_FIELDS)


class Study(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Normalize(models.TextChoices):
        NONE = "", "None: tags must match exactly"
        HASHTAG = "hashtag", "Hashtag: drop a leading #, ignore case"
        FLICKR = "flickr", "Flickr: lower case, letters and digits only"

    class OwnTags(models.TextChoices):
        KEEP = "keep", "Keep: runs stand as submitted"
        DROP = "drop", "Drop them from every run, before the depth cut"

    class Drawing(models.TextChoices):
        """How far a study with a budget has come in drawing the tags to ask for."""

        NONE = "", "There is no budget, or no pool yet"
        DUE = "due", "The next tags are about to be drawn"
        WAITING = "waiting", "The rest is drawn once the first tags have their grades"
        CLOSED = "closed", "All tags are drawn"

    slug = models.SlugField("name", max_length=50, unique=True)
    depth = models.PositiveSmallIntegerField(
        "pool depth", default=10, validators=[MinValueValidator(1), MaxValueValidator(MAX_DEPTH)]
    )
    overlap = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(MAX_OVERLAP)]
    )
    #: The percentage of photos that get `overlap` assessors. The others get one.
    overlap_share = models.PositiveSmallIntegerField(
        default=100, validators=[MinValueValidator(1), MaxValueValidator(100)]
    )
    normalize = models.CharField(max_length=10, choices=Normalize, default="", blank=True)
    own_tags = models.CharField(max_length=10, choices=OwnTags, default=OwnTags.KEEP)
    economy = models.BooleanField(default=False)
    #: The most grades to ask for, and the seed of the draws. See `judging.queue.sample`.
    budget = models.PositiveIntegerField(null=True, blank=True)
    seed = models.PositiveIntegerField(null=True, blank=True)
    drawing = models.CharField(
        max_length=10, choices=Drawing, default="", db_default="", blank=True, editable=False
    )
    #: The part of the budget that has been asked for.
    grades_drawn = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    instructions = models.TextField(default=DEFAULT_INSTRUCTIONS, max_length=MAX_INSTRUCTIONS)
    shown_fields = models.JSONField(default=all_context_fields, blank=True)
    assessors_choose_topics = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    #: For reports: the `CheckKind`s that workers were given, and how many workers' grades were
    #: deleted.
    check_kinds = models.JSONField(default=list, blank=True, editable=False)
    workers_deleted = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    #: The photos were drawn by a program.
    simulated = models.BooleanField(default=False)
    #: Counts changes of photos, runs, pool and rules, so that long work can tell that its input is
    #: out of date.
    revision = models.PositiveIntegerField(default=0)
    #: Random, and new after every write but a claim or a grade. See `judging.queue.reuse`.
    edition = models.CharField(max_length=24, default=new_handle, blank=True, editable=False)
    #: The latest change, and how many of its steps are still to come. See `judging.db.changes`.
    change = models.CharField(max_length=24, blank=True, editable=False)
    steps_left = models.PositiveIntegerField(default=0, editable=False)
    pool_outdated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    #: Inside `writing`: the edition that it found.
    edition_before = ""

    class Meta:
        verbose_name_plural = "studies"
        constraints = [
            models.CheckConstraint(name="study_depth", condition=Q(depth__range=(1, MAX_DEPTH))),
            models.CheckConstraint(
                name="study_overlap", condition=Q(overlap__range=(1, MAX_OVERLAP))
            ),
            models.CheckConstraint(
                name="study_overlap_share", condition=Q(overlap_share__range=(1, 100))
            ),
            models.CheckConstraint(
                name="study_state", condition=Q(state__in=["open", "paused", "closed"])
            ),
            models.CheckConstraint(
                name="study_budget",
                condition=Q(budget=None)
                | Q(economy=False, seed__isnull=False, budget__gte=models.F("grades_drawn")),
            ),
        ]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])

    @property
    def will_draw_more(self) -> bool:
        return self.drawing in (self.Drawing.DUE, self.Drawing.WAITING)

    @property
    def grades_undrawn(self) -> int:
        """What its budget will still ask for."""
        return (self.budget or 0) - self.grades_drawn if self.will_draw_more else 0


class Photo(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="photos", db_index=False)
    #: The id that files give. Never sent to an assessor: HARRISON's ids hold a gold tag.
    key = models.TextField()
    #: Names the image in addresses, and changes with it.
    handle = models.CharField(max_length=24, unique=True, default=new_handle)
    title = models.TextField(blank=True)
    description = models.TextField(blank=True)
    owner = models.TextField(blank=True)
    #: As read, before the study's normalising. `shown_tags` is empty unless assessors see another
    #: form.
    tags = models.JSONField(default=list)
    shown_tags = models.JSONField(default=list)
    gold_tags = models.JSONField(default=list)
    page_url = models.TextField(blank=True)
    licence = models.TextField(blank=True)
    topic = models.TextField(blank=True)
    split = models.TextField(blank=True)
    #: The display copy's name in storage, and the SHA-256 of the file that it was made from.
    image = models.TextField(blank=True)
    image_digest = models.CharField(max_length=64, blank=True)
    #: That file's path as it was given, by which runs may name the photo. Hidden, like `key`.
    image_name = models.TextField(blank=True, default="", db_default="")
    #: Loaded by the browser, unless `image` holds a copy of it.
    image_url = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="photo_key", fields=["study", "key"])]

    def __str__(self) -> str:
        return self.key

    @property
    def image_src(self) -> str:
        return reverse("image", args=[self.handle]) if self.image else self.image_url


def has_image(image: str, image_url: str) -> bool:
    """Whether a photo with these columns can be shown. `HAS_NO_IMAGE` asks the database."""
    return bool(image or image_url)


HAS_NO_IMAGE = Q(image="", image_url="")


class Run(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="runs", db_index=False)
    system = models.CharField(max_length=100)
    #: Who added it. None if a command did, or a release that kept no owners.
    owner = models.ForeignKey("Member", models.SET_NULL, null=True, blank=True, related_name="runs")
    #: Of the rankings as read, to recognise the same run when it is imported again.
    digest = models.CharField(max_length=64)
    photo_count = models.PositiveIntegerField(default=0)
    pooled = models.BooleanField(default=False)
    #: See `scoring.core.study.StudyRun.provenance`.
    provenance = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="run_system", fields=["study", "system"])]

    def __str__(self) -> str:
        return self.system


class Ranking(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="rankings", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="rankings")
    #: As submitted: neither normalised nor cut.
    tags = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(name="ranking_photo", fields=["run", "photo"])]

    def __str__(self) -> str:
        return f"Ranking {self.pk}"


class PhotoPool(models.Model):
    """One photo's share of the pool, and its place in the queue of work."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="pool")
    study = models.ForeignKey(Study, models.CASCADE, related_name="pools")
    #: Sorted by text. `rankings` are the cut lists that they came from, without system names.
    tags = models.JSONField()
    rankings = models.JSONField()
    #: Pooled once, but proposed by no present run. Their judgments stay in the qrels.
    retired = models.JSONField(default=list)
    #: Random. Photos are offered in this order, so that the finished ones are a fair sample.
    position = models.BigIntegerField()
    overlap = models.PositiveSmallIntegerField(default=1)
    #: A `scoring.core.sample.Draw`, as a dict. It counts only while the study has a budget.
    draw = models.JSONField(null=True, blank=True)

    # The rest is derived from judgments and assignments by `queue.workload`, so that finding the
    # next photo and showing progress never read a study's judgments. Pooling and upgrades set
    # `stale`, and have the rows derived afterwards.
    stale = models.BooleanField(default=True)
    wanted = models.BooleanField(default=True)
    #: Members who can add nothing here, and members who judged here before and can add more:
    #: ",3,17,".
    spent = models.TextField(blank=True)
    earlier = models.TextField(blank=True)
    reserved = models.BooleanField(default=False)
    #: Hashes of `spent` and of the photo's topic, small enough for the queue's index. 0 for none.
    spent_code = models.BigIntegerField(default=0)
    topic_code = models.BigIntegerField(default=0)
    #: Counts of tags. `votes_missing` is the number of grades still to be given.
    asked = models.PositiveIntegerField(default=0)
    judged = models.PositiveIntegerField(default=0)
    complete = models.PositiveIntegerField(default=0)
    disputed = models.PositiveIntegerField(default=0)
    votes_missing = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(
                name="pool_queue",
                fields=["study", "reserved", "spent_code", "position", "topic_code"],
                condition=Q(wanted=True),
            ),
            models.Index(name="pool_stale", fields=["study", "position"], condition=Q(stale=True)),
            models.Index(
                name="pool_disputed", fields=["study", "position"], condition=Q(disputed__gt=0)
            ),
        ]

    def __str__(self) -> str:
        return f"Pool of photo {self.pk}"
