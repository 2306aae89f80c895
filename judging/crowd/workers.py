"""What an admin does about a worker: leaving them out, and erasing them."""

from judging.crowd.review import review_worker
from judging.db.changes import changing, later, steps
from judging.models import GradeChange, Judgment, Study, Worker
from judging.people.members import end_access, update_member
from judging.people.options import MemberChange
from judging.queue import workload


def leave_out(*, worker: Worker, excluded: bool = True) -> None:
    """Or take back in. Their flags at this moment are kept, for the report."""
    doubts = list(review_worker(worker).conduct.doubts) if excluded else []
    update_member(member=worker.member, change=MemberChange(excluded=excluded), doubts=doubts)


def erase_worker(*, worker: Worker, delete_grades: bool) -> None:
    """Forget who they are, and end their access. That they agreed, and to what, is kept."""
    with changing(worker.study_id) as study:
        member = study.members.get(pk=worker.pk)
        study.workers.filter(pk=worker.pk).update(platform_id="", folded_id="", return_key="")
        member.removed = True
        end_access(study, member, even_with_password=True)
        if delete_grades:
            study.workers_deleted += member.judgment_set.exists()
            study.save(update_fields=["workers_deleted"])
            photo_ids = {
                *member.assignments.values_list("photo", flat=True),
                *member.gradechange_set.values_list("photo", flat=True),
            }
            size = workload.photos_per_step(study)
            later(study, steps(_delete_grades, sorted(photo_ids), size, member.pk))


def _delete_grades(study: Study, photo_ids: list[int], member_id: int) -> None:
    for rows in (Judgment.objects, GradeChange.objects, study.assignments):
        rows.filter(member=member_id, photo__in=photo_ids).delete()
    workload.refresh(study, photo_ids)
