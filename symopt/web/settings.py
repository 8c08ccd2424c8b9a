"""Django's settings. `startup.configure` puts the course's folder and its public address in the environment."""

import os
import secrets
from pathlib import Path
from typing import Any

import dj_database_url

from symopt.web import limits

COURSE_FOLDER = Path(os.environ.get("SYMOPT_COURSE", "."))
SQLITE_FILE = COURSE_FOLDER / "symopt-data" / "course.sqlite3"
PUBLIC_URL = os.environ.get("SYMOPT_URL", "")
IS_HTTPS = PUBLIC_URL.startswith("https:")

_SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": SQLITE_FILE,
    "OPTIONS": {
        # A commit is on the disk when it returns. A transaction waits for the lock first, and cannot fail later.
        "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    },
}
_URL = os.environ.get("DATABASE_URL")
_DATABASE: dict[str, Any] = {**dj_database_url.parse(_URL, conn_health_checks=True)} if _URL else _SQLITE
DATABASES = {"default": _DATABASE | {"CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SECRET_KEY = secrets.token_urlsafe(48)  # until the database is open: servers that share a course take its key
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *os.environ.get("SYMOPT_HOST", "").split()]
ROOT_URLCONF = "symopt.web.urls"
INSTALLED_APPS = [
    "django.contrib.staticfiles",
    "symopt.web",
    "symopt.web.student",
    "symopt.web.teacher",
    "symopt.web.marker",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "symopt.web.access.Gate",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "symopt.web.pages.surroundings",
            ],
            "builtins": ["django.templatetags.static", "symopt.web.typesetting"],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # straight from the package, with no step that collects them
USE_I18N = False
TIME_ZONE = "UTC"

CSRF_FAILURE_VIEW = "symopt.web.pages.forged"
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_COOKIE_HTTPONLY = True
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = SECURE_SSL_REDIRECT = IS_HTTPS
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if IS_HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = IS_HTTPS
DATA_UPLOAD_MAX_MEMORY_SIZE = FILE_UPLOAD_MAX_MEMORY_SIZE = limits.UPLOAD_BYTES  # each view has a limit of its own
DATA_UPLOAD_MAX_NUMBER_FIELDS = limits.FORM_FIELDS

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"dated": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "dated"}},
    "loggers": {
        "django": {"handlers": ["stderr"], "level": "ERROR"},
        "waitress": {"handlers": ["stderr"], "level": "ERROR"},
    },
}
