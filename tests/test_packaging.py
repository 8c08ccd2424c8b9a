import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, program


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_works_installed_outside_the_checkout(tmp_path, source):
    def run(*command, **options):
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8", **options).stdout

    project, pip = tmp_path / "project", [sys.executable, "-m", "pip"]
    shutil.copytree(ROOT / "symopt", project / "symopt", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, project)
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, project)
        (package,) = tmp_path.glob("*.whl")
    else:
        git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org", "-C", project]
        run(*git, "init"), run(*git, "add", "."), run(*git, "commit", "--no-gpg-sign", "-m", "Test")
        package = f"git+{project.as_uri()}"
    run(*pip, "install", *offline, "--target", installed := tmp_path / "installed", package)
    assert run(sys.executable, "-c", "import symopt; print(symopt.__file__)", cwd=installed).startswith(str(installed))
    run(sys.executable, "-m", "symopt", "solve", "w^2 - w", "--out", "s.html", "--no-figures", cwd=installed)
    assert "The minimum is" in (installed / "s.html").read_text("utf-8")
    for kind in ("*.html", "*.css", "*.js", "*.svg", "0*.py"):
        wanted = [path.relative_to(project) for path in project.glob(f"symopt/**/{kind}")]
        assert wanted and all((installed / path).exists() for path in wanted)


def test_help_and_check_do_not_import_sympy():
    code = "import sys, symopt, symopt.cli; symopt.check('2(x-1)', key='2x-2'); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
