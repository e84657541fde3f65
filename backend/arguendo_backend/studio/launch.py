"""Install and run a private Label Studio, for `arguendo up`."""

import os
import secrets
import shutil
import subprocess
import sys
import time
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from dotenv import dotenv_values
from filelock import FileLock
from platformdirs import user_cache_path
from pydantic import SecretStr
from rich.console import Console
from rich.markup import escape

from arguendo.errors import ArguendoError
from arguendo_backend.settings import Settings
from arguendo_backend.studio import keeper

RELEASE = "1.23.2"
LOG = "label-studio.log"
EMAIL = "annotator@example.org"
ENVIRONMENT = {
    "ALLOWED_HOSTS": "127.0.0.1,localhost",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "DJANGO_DB": "sqlite",
    "DEBUG": "false",
    # Each of these would refuse a backend on a loopback address.
    "ML_BLOCK_LOCAL_IP": "false",
    "SSRF_PROTECTION_ENABLED": "false",
}


def install() -> Path:
    """Return Label Studio's executable. It has an environment of its own, as its pins are tight."""
    folder = user_cache_path("arguendo", ensure_exists=True) / f"label-studio-{RELEASE}"
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    finished = folder / "installed"
    with FileLock(f"{folder}.lock"):
        if not (finished.exists() and shutil.which("python", path=scripts)):
            print(f"Installing Label Studio {RELEASE} into {folder}. It takes 1 GB.", flush=True)
            venv.create(folder, clear=True, symlinks=os.name != "nt", with_pip=True)
            pip = [str(scripts / "python"), "-m", "pip", "install", "--no-compile"]
            _run_installer([*pip, f"label-studio=={RELEASE}"])
            finished.touch()
    return scripts / "label-studio"


def _run_installer(command: list[str]) -> None:
    lines = []
    with (
        Console().status("Resolving") as status,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as pip,
    ):
        for line in pip.stdout or ():
            lines.append(line)
            if line.startswith(("Collecting", "Installing")):
                status.update(escape(line[:60].strip()))
    if pip.returncode:
        raise ArguendoError(
            f"Could not install Label Studio:\n{''.join(lines[-10:])}"
            "Try again, or set ARGUENDO_LABEL_STUDIO_EXECUTABLE to one that you have."
        )


def write_login(settings: Settings) -> dict[str, str]:
    """Keep the login in a file that only the user can read, where other commands find it too."""
    saved = dotenv_values(settings.login_file)
    login = {
        "EMAIL": saved.get("EMAIL") or EMAIL,
        "PASSWORD": saved.get("PASSWORD") or secrets.token_hex(8),
        "ARGUENDO_LABEL_STUDIO_TOKEN": saved.get("ARGUENDO_LABEL_STUDIO_TOKEN")
        or secrets.token_hex(20),
        "ARGUENDO_LABEL_STUDIO_URL": f"http://127.0.0.1:{settings.label_studio_port}",
        "ARGUENDO_LABEL_STUDIO_PORT": str(settings.label_studio_port),
        "ARGUENDO_PORT": str(settings.port),
    }
    draft = settings.login_file.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text("".join(f"{name}={value}\n" for name, value in login.items()), "utf-8")
    draft.replace(settings.login_file)
    return login


def settings_for(login: dict[str, str], settings: Settings) -> Settings:
    """Point the backend at this Label Studio, whichever one the variables name."""
    own = {
        "label_studio_url": login["ARGUENDO_LABEL_STUDIO_URL"],
        "label_studio_token": SecretStr(login["ARGUENDO_LABEL_STUDIO_TOKEN"]),
        "backend_url": None,
    }
    return settings.model_copy(update=own)


@contextmanager
def running(
    executable: Path, home: Path, login: dict[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """Label Studio, answering on the loopback address until the block or this process ends."""
    if not shutil.which(executable):
        raise ArguendoError(f"Cannot run {executable}. Check ARGUENDO_LABEL_STUDIO_EXECUTABLE.")
    url, log = login["ARGUENDO_LABEL_STUDIO_URL"], home / LOG
    data = home / "label-studio"
    data.mkdir(mode=0o700, exist_ok=True)  # Its database holds the token.
    own = ENVIRONMENT | {
        "BASE_DATA_DIR": str(data),
        "HOST": url,
        "USERNAME": login["EMAIL"],
        "PASSWORD": login["PASSWORD"],
        "USER_TOKEN": login["ARGUENDO_LABEL_STUDIO_TOKEN"],
    }
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ARGUENDO_")}
    environment = inherited | {f"LABEL_STUDIO_{name}": value for name, value in own.items()}
    command = [sys.executable, "-I", keeper.__file__]
    command += [str(executable), "start", "--no-browser", "--enable-legacy-api-token"]
    command += ["--internal-host", "127.0.0.1", "--port", login["ARGUENDO_LABEL_STUDIO_PORT"]]
    with log.open("ab") as output:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=output, stderr=output
        )
    try:
        while not _answers(url):
            if process.poll() is not None:
                raise ArguendoError(f"Label Studio did not start. See {log}.")
            time.sleep(0.5)
        yield process
    finally:
        process.communicate()  # Closes the keeper's input.


def _answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health/", trust_env=False).is_success
    return False


if __name__ == "__main__":  # For CI, which installs it beside other work.
    install()
