"""The `tagpool` command. Django is loaded only for the commands that need it."""

import os
import sys

from scoring.errors import InputError

COMMANDS = {
    "demo": "Serve a simulated study, ready to judge",
    "serve": "Serve the pages and the API",
    "score": "Score runs against gold tags, with no study",
    "create_study": "Create a study",
    "import_photos": "Add or update a study's photos",
    "import_runs": "Add systems' runs",
    "pool": "Pool the runs' top tags for judging",
    "invite": "Print a person's sign-in link",
    "import_judgments": "Add grades made elsewhere",
    "report": "Print a study's scores",
    "export": "Write qrels, runs, judgments or the pool",
    "recommend": "Store baseline runs from tag co-occurrence",
    "tune": "Find the baselines' best parameters",
    "sample": "Draw photos by topic and tag class",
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
    command, *arguments = sys.argv[1:] or ["help"]
    if command == "score":
        from scoring.cli import main as score

        return score(arguments)
    if command in ("help", "-h", "--help") and not arguments:
        rows = "\n".join(f"  {name:<18}{purpose}" for name, purpose in COMMANDS.items())
        print(
            f"usage: tagpool COMMAND ...\n\n{rows}\n\n"
            "`tagpool COMMAND --help` gives a command's options."
        )
        return 0
    if command in ("version", "--version"):
        from importlib.metadata import version

        print(version("tagpool"))
        return 0
    if command == "help" and arguments == ["score"]:
        sys.argv[1:] = ["score", "--help"]
        return main()
    return _run_django_command()


def _run_django_command() -> int:
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "judging.settings"
    try:
        execute_from_command_line(["tagpool", *sys.argv[1:]])
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at
        # exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        from judging.db.outages import outage

        if not (found := outage(error)):
            raise
        print(found, file=sys.stderr)
        return 1
    return 0
