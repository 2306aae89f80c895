"""An admin tries a call out, as a stand-in whose answers are all dropped."""

from judging.crowd.joining import give_place
from judging.db.transactions import grading
from judging.models import Call, Member, Place
from judging.models.handles import new_handle
from judging.queue import workload


def start_trial(*, admin: Member, call: Call) -> Place:
    """From the beginning, whatever they have tried before."""
    with grading(admin.study_id) as study:
        call = study.calls.get(pk=call.pk)
        if earlier := admin.trials.filter(call=call).first():
            stand_in = earlier.member
            forget_trial(earlier)
            earlier.delete()
            # Grades that an earlier page still holds in the browser belong to the old handle.
            stand_in.place, stand_in.handle = None, new_handle()
            stand_in.save()
        else:
            stand_in = study.members.create(name=f"trial-{new_handle()[:8]}", chose_topics=True)
        return give_place(call, stand_in, practise=True, tried_by=admin)


def forget_trial(place: Place) -> None:
    """Needs `grading`."""
    photo_ids = set(place.assignments.values_list("photo", flat=True))
    place.assignments.all().delete()
    workload.refresh(place.call.study, photo_ids)
