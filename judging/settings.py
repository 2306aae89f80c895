"""All settings. What differs between installations comes from the environment."""

import hashlib
from pathlib import Path

import django

from judging.server import environment
from judging.web.api.config import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: F401

DATA_DIR = environment.data_dir()
TEMP_DIR = DATA_DIR / "tmp"
SECRET_KEY = environment.secret_key(DATA_DIR)
DEBUG = False

PUBLIC = environment.public_url()
PUBLIC_URL = PUBLIC.origin + PUBLIC.prefix
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *([PUBLIC.hostname] if PUBLIC_URL else [])]
CSRF_TRUSTED_ORIGINS = [PUBLIC.origin] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "judging.web.errors.csrf_failure"
FORCE_SCRIPT_NAME = PUBLIC.prefix or None

_https = PUBLIC.scheme == "https"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if _https else 0
# These two ask for HSTS on all subdomains and in browsers' built-in lists, which is for the
# domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Browsers ignore it, with a complaint, on a plain http address in the local network.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if _https else None
# With no-referrer, browsers send "Origin: null" with forms, which the CSRF check must refuse.
SECURE_REFERRER_POLICY = "same-origin"

# Browsers share cookies between all ports of a host, so each installation has names of its own.
_installation = hashlib.sha256(f"cookies:{SECRET_KEY}".encode(errors="replace")).hexdigest()[:8]
SESSION_COOKIE_NAME = f"tagpool_session_{_installation}"
CSRF_COOKIE_NAME = f"tagpool_csrf_{_installation}"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{PUBLIC.prefix}/"
MESSAGE_STORAGE = "judging.server.messages.MessageStorage"

INSTALLED_APPS = [
    "judging",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "django_tasks",
    "django_tasks_db",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "judging.server.middleware.public_address",
    "django.middleware.security.SecurityMiddleware",
    "judging.server.middleware.static_files",
    "judging.server.middleware.page_policy",
    "judging.web.repeats.OnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "judging.web.api.slashes.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    # Last, since it calls the view itself.
    "judging.server.whole_answers.WholeAnswersMiddleware",
]
ROOT_URLCONF = "judging.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A checkout keeps them beside the package; the wheel has them inside it.
        "DIRS": [Path(__file__).parent.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
FORM_RENDERER = "judging.web.forms.FormRenderer"

DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# With no queue listed, an operation may name any.
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": []}}
OPERATIONS = [
    "judging.photos.operations.IMPORT_PHOTOS",
    "judging.runs.operations.IMPORT_RUNS",
    "judging.runs.operations.IMPORT_PREDICTIONS",
    "judging.quality.operations.IMPORT_JUDGMENTS",
    "judging.runs.operations.POOL",
    "judging.systems.operations.RECOMMEND",
    "judging.systems.operations.RECOMMEND_FROM_IMAGES",
    "judging.systems.operations.PREDICT",
    "judging.systems.operations.TUNE",
    "judging.photos.operations.SAMPLE",
    "judging.publication.operations.IMPORT_STUDY",
]

AUTH_USER_MODEL = "judging.Account"
AUTHENTICATION_BACKENDS = ["judging.server.throttling.ThrottledBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign_in"
SESSION_ENGINE = "judging.server.sessions"
SESSION_COOKIE_AGE = 90 * 24 * 3600

# Static files are served from where they are installed. Their address changes with them, so
# browsers may keep them.
_static = hashlib.sha256(django.__version__.encode())
for _file in sorted((Path(__file__).parent / "static").rglob("*.*")):
    _static.update(_file.read_bytes())
STATIC_URL = f"{PUBLIC.prefix}/static/{_static.hexdigest()[:10]}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = False
WHITENOISE_MAX_AGE = 365 * 24 * 3600

STORAGES = {
    "default": environment.file_storage(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_TEMP_DIR = TEMP_DIR
DATA_UPLOAD_MAX_NUMBER_FILES = 500

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "judging.server.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "judging": {"level": "INFO"},
    },
}

USE_TZ = True
TIME_ZONE = "UTC"
USE_I18N = False
