from judging.jobs.worker import run_ready_jobs
from tests.cast import signed_in


def answer(job, member, **fields):
    page = signed_in(member).post(job.get_absolute_url(), fields, follow=True)
    run_ready_jobs()
    job.refresh_from_db()
    return page


def waiting_uploads(settings):
    return list(settings.MEDIA_ROOT.glob("uploads/*"))
