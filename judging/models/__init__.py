from judging.models.crowd import Call, Place, Practice, Worker
from judging.models.jobs import Job
from judging.models.judgments import Adjudication, Assignment, GradeChange, Judgment
from judging.models.people import Account, ApiToken, Member, Role, SignInAttempt
from judging.models.predictions import Prediction, Predictor
from judging.models.studies import Photo, PhotoPool, Ranking, Run, Study
from judging.models.submissions import Submission
from judging.models.upkeep import Heartbeat, Step

__all__ = [
    "Account",
    "Adjudication",
    "ApiToken",
    "Assignment",
    "Call",
    "GradeChange",
    "Heartbeat",
    "Job",
    "Judgment",
    "Member",
    "Photo",
    "PhotoPool",
    "Place",
    "Practice",
    "Prediction",
    "Predictor",
    "Ranking",
    "Role",
    "Run",
    "SignInAttempt",
    "Step",
    "Study",
    "Submission",
    "Worker",
]
