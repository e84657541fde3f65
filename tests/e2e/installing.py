"""Arguendo as users install it, in an environment that borrows only our dependencies."""

import subprocess
import sys
import sysconfig
import venv

from tests.manual import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def install(source, folder):
    """Builds a wheel of the checkout or of a git URL, and returns the installed command."""
    build = ["wheel", "--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
    subprocess.run([*PIP, *build, "--wheel-dir", folder, source], check=True)
    venv.create(folder / "env", symlinks=True)
    python = folder / "env" / "bin" / "python"
    add = ["--python", python, "install", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*PIP, *add, *folder.glob("*.whl")], check=True, cwd=folder)
    # A path in a .pth file does not bring along its own .pth files, so not the checkout either.
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python.with_name("arguendo")


def git_url():
    """An unpacked archive has no repository, and stands in for it."""
    return f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else ROOT
