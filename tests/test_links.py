"""Every relative link in the Markdown files, and every page that the code names, exists with its anchor."""

import re
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent
FOLDERS = (
    ".config",
    "benchmarks",
    "docs",
    "inventories",
    "molecule",
    "playbooks",
    "plugins",
    "roles",
    "src/gpulab",
    "tests",
)
CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
# Another project's page is cited with its repository and a colon before it, or is in a folder that docs/ lacks.
OWN_PAGE = re.compile(r"(?<![\w/:,])(?<!: )(docs/(?:guides/)?[\w-]+\.md|[\w/]+/README\.md)(?:#([\w-]+))?")


def files(*patterns):
    found = [path for pattern in patterns for path in CHECKOUT.glob(pattern)]
    return found + [path for name in FOLDERS for pattern in patterns for path in (CHECKOUT / name).rglob(pattern)]


def prose(path):
    return CODE_BLOCK.sub("", path.read_text())


def resolves(target, anchor):
    if not target.exists() or not anchor:
        return target.exists()
    titles = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_relative_link_resolves():
    links = [
        (path, name, anchor)
        for path in files("*.md")
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(path))
    ]
    assert (CHECKOUT / "README.md", "docs/guides/first-lab.md", "") in links
    assert [link for link in links if not resolves(link[0].parent / (link[1] or link[0].name), link[2])] == []


def test_every_page_that_the_code_names_exists():
    sources = [path for path in files("*.py", "*.yml", "*.ps1", "*.j2") if path.parent.name != "data"]
    named = [(path, name, anchor) for path in sources for name, anchor in OWN_PAGE.findall(path.read_text())]
    assert "docs/windows.md" in [name for _, name, _ in named]
    assert [each for each in named if not resolves(CHECKOUT / each[1], each[2])] == []


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\((docs/[^)#]*)", prose(CHECKOUT / "README.md")))
    assert {page.relative_to(CHECKOUT).as_posix() for page in CHECKOUT.glob("docs/**/*.md")} - linked == set()
