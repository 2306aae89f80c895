"""The `tagpool` command. Django is loaded only for the commands that need it."""

import os
import sys

from scoring.errors import InputError
from scoring.support.console import run_command

COMMANDS = {
    "demo": "Serve a simulated study, ready to judge",
    "serve": "Serve the pages and the API",
    "worker": "Run background jobs, beside a web server of your own",
    "score": "Score runs against gold tags, with no study",
    "create_study": "Create a study",
    "import_study": "Make a study from a publication zip",
    "import_photos": "Add or update a study's photos",
    "import_runs": "Add systems' runs",
    "import_predictions": "Add a model's scores, to save grades",
    "pool": "Pool the runs' top tags for judging",
    "invite": "Print a person's sign-in link",
    "open_crowd": "Print one link for many paid workers, or a class",
    "import_judgments": "Add grades made elsewhere",
    "report": "Print a study's scores",
    "export": "Write qrels, runs, judgments, the pool or the pay sheet",
    "recommend": "Store baseline runs, from tag co-occurrence or from images",
    "predict": "Score the pooled tags with an image model, to save grades",
    "tune": "Find the baselines' best parameters",
    "sample": "Draw photos by topic and tag class, or at random",
    "fetch_flickr": "Collect candidate photos from Flickr",
    "fetch_images": "Make local copies of images given as URLs",
    "backup": "Write everything to one archive",
    "restore": "Bring an archive back",
    "reset_password": "Print a link for choosing a new password",
    "create_token": "Print a new API token",
    "migrate": "Create or upgrade the database",
    "check": "Check the settings; with --deploy, for a public server",
}


def main() -> int:
    arguments = sys.argv[1:] or ["help"]
    if arguments == ["help", "score"]:
        arguments = ["score", "--help"]
    if arguments[0] == "score":
        from scoring.cli import main as score

        return score(arguments[1:])
    if arguments in (["help"], ["-h"], ["--help"]):
        return run_command(_print_help)
    if arguments[0] in ("version", "--version"):
        return run_command(_print_version)
    return run_command(_run_django_command)


def _print_help() -> None:
    print("usage: tagpool COMMAND ...\n")
    for name, purpose in COMMANDS.items():
        print(f"  {name:<20}{purpose}")
    print("\n`tagpool COMMAND --help` gives a command's options.")


def _print_version() -> None:
    from importlib.metadata import version

    print(version("tagpool"))


def _run_django_command() -> None:
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "judging.settings"
    try:
        execute_from_command_line(["tagpool", *sys.argv[1:]])
    except InputError:
        # It may be about the settings, without which the import below fails.
        raise
    except Exception as error:
        from judging.db.outages import outage

        if found := outage(error):
            raise InputError(str(found)) from None
        raise
