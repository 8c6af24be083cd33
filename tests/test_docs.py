"""The commands and code that the docs show, run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import nullsift

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
GUIDES = [ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/how-to/*.md"))]
# These made the environment that the tests run in.
SET_UP = ("make ", ". .venv/", "pip install")


def follow(page, folder):
    """Run each block in turn. Each line of a `text` block must begin a line of the output before it."""
    (folder / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    del environment["NULLSIFT_WORKSPACE"]
    outputs = []
    for language, code in re.findall(r"```(sh|python|text)\n(.*?)```", page.read_text(), re.DOTALL):
        if language == "text":
            assert [line for line in code.splitlines() if f"\n{line}" not in f"\n{outputs[-1]}"] == [], outputs[-1]
            continue
        code = "\n".join(line for line in code.splitlines() if not line.startswith(SET_UP))
        line = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr
        outputs.append(done.stdout)
    return outputs


def test_the_readme(tmp_path, on_prefect):
    _, commands, python = follow(ROOT / "README.md", tmp_path)
    assert (commands.count("Champion   rule_017"), python) == (2, "supported\n")


@pytest.mark.parametrize("page", [page for page in GUIDES if "```text" in page.read_text()], ids=lambda page: page.name)
def test_a_guide_prints_what_it_shows(page, tmp_path, on_prefect):
    follow(page, tmp_path)
    for path in re.findall(r"`(nullsift-(?:workspace|report)/\S+)`", page.read_text()):
        assert (tmp_path / path).is_file()


def test_the_reference_has_every_public_name():
    shown = {name for page in PAGES for name in re.findall(r"^::: nullsift\.(\S+)", page.read_text(), re.MULTILINE)}
    assert shown == {*nullsift.__all__, *(f"stats.{name}" for name in nullsift.stats.__all__)} - {"stats"}


def test_the_architecture_names_real_files():
    for path in re.findall(r"`([\w/]+/[\w.]*)`", (ROOT / "docs/architecture.md").read_text()):
        assert (
            any(next(home.glob(f"**/{path}"), None) for home in (ROOT / "nullsift", ROOT / "tests"))
            or (ROOT / path).exists()
        ), path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], path
