"""Long work that runs in the background."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django_tasks_db.models import DBTaskResult, DBTaskResultQuerySet

from judging.models.handles import new_handle
from judging.models.people import Member
from judging.models.studies import Study

#: Jobs whose task is waiting or running, and dry runs that someone must confirm or discard.
UNFINISHED = Q(finished=False, discarded=False)
IN_REVIEW = Q(finished=True, discarded=False, dry_run=True, error="")
#: Dry runs that failed on a file, and keep their uploads so that these can be read in another way.
MISREAD = Q(discarded=False, summary__has_key="readings") & ~Q(error="")


class JobState(models.TextChoices):
    """What pages and the API call a job's state. It is derived, and stored nowhere."""

    QUEUED = "queued"
    RUNNING = "running"
    REVIEW = "review", "Waiting for review"
    DONE = "done"
    FAILED = "failed"
    DISCARDED = "discarded"


class Job(models.Model):
    """What django-tasks lacks: the review, the progress, and a result that outlives the task.

    Whether the work is waiting or running is known to django-tasks alone.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    member = models.ForeignKey(Member, models.CASCADE, related_name="jobs")
    handle = models.CharField(max_length=24, unique=True, default=new_handle)
    #: The name of its operation, and that operation's options.
    kind = models.CharField(max_length=30)
    options = models.JSONField(default=dict)
    #: The uploaded files' names. Until the job ends, storage has the n-th as `upload_name(n)`.
    files = models.JSONField(default=list)
    #: Its latest task. Not a foreign key, since old tasks are deleted and backups hold none.
    task_id = models.UUIDField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    dry_run = models.BooleanField(default=False)
    #: The study's revision when the job last began to run.
    revision = models.PositiveIntegerField(null=True, blank=True)
    discarded = models.BooleanField(default=False)

    stage = models.CharField(max_length=100, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True, blank=True)
    #: The last sign of life.
    updated_at = models.DateTimeField(default=timezone.now)

    #: Once finished, it has an error or a summary: a `jobs.summary.Summary`, as a dict. Either way
    #: a dry run adds `readings`, which says how each file was understood.
    finished = models.BooleanField(default=False)
    summary = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.handle}"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.study.slug, self.handle])

    @property
    def is_active(self) -> bool:
        return not self.finished and not self.discarded

    @property
    def state(self) -> JobState:
        if self.discarded:
            return JobState.DISCARDED
        if self.error:
            return JobState.FAILED
        if self.finished:
            return JobState.REVIEW if self.dry_run else JobState.DONE
        return JobState.QUEUED if self.tasks().ready().exists() else JobState.RUNNING

    @property
    def hint_kinds(self) -> list[str]:
        """The last of its files only help to read the others. This says what each of those is."""
        return list(self.options.get("hint_files", ()))

    @property
    def input_names(self) -> list[str]:
        return list(self.files[: len(self.files) - len(self.hint_kinds)])

    @property
    def can_read_again(self) -> bool:
        return "readings" in self.summary and not self.discarded

    def tasks(self) -> DBTaskResultQuerySet:
        """Its latest task, if that is still stored."""
        return DBTaskResult.objects.filter(pk__in=[self.task_id] if self.task_id else [])

    def upload_name(self, index: int) -> str:
        return f"uploads/{self.handle}/{index}"
