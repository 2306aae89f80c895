from django.apps import AppConfig
from django.core import checks

from judging.server.checks import check_deployment


class JudgingConfig(AppConfig):
    name = "judging"

    def ready(self) -> None:
        checks.register(check_deployment, deploy=True)
