"""The manual is one book, it agrees with the code, and its examples print what they show."""

import doctest
import inspect
import re
import shlex
import sys
import tomllib

import pytest
import twentyone
from support import ROOT, run_command

README, DOCS, CRATE = ROOT / "README.md", ROOT / "docs", ROOT / "core/README.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
PROMPT = re.compile(r"(?m)(\[y/n\] |move: )(.*\n)")


def read(page):
    return page.read_text(encoding="utf-8")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", read(page))


def pages_with(language):
    return each_of([page for page in PAGES if blocks(page, language)])


def opens_with_a_question(text):
    """Whether the first sentence below the title is one."""
    title, paragraph, *_ = text.split("\n\n")
    stop = re.search(r"[.?!](?=\s|$)", paragraph)
    is_prose = title.startswith("# ") and paragraph[0].isalpha()
    return is_prose and stop is not None and stop[0] == "?"


@each_of([*PAGES, CRATE])
def test_a_page_opens_with_a_question(page):
    assert opens_with_a_question(read(page))


@pytest.mark.parametrize(
    ("opening", "asks"),
    [
        ("If I draw from 1..10,\nwhere do I end? Here is how.", True),
        ("This page is about dice.", False),
        ("Dice have faces. Which one comes up?", False),
        ("A table follows\n\nWhich one?", False),
        ("## Which one?", False),
    ],
)
def test_what_counts_as_opening_with_a_question(opening, asks):
    assert opens_with_a_question(f"# Title\n\n{opening}\n") is asks


def test_the_contents_agree():
    """The site, the README and the overview have the same parts, pages and titles, in one order."""
    nav = re.findall(r"(?m)^  - ([^:]+): \[(.*)\]$", read(ROOT / "mkdocs.yml").split("nav:")[1])
    book = [
        (part, read(DOCS / name).splitlines()[0].removeprefix("# "), name)
        for part, names in nav
        for name in names.split(", ")
    ]
    assert sorted(DOCS / name for *_, name in book) == PAGES[1:]

    def listed(page):
        part = None
        for row in read(page).split("| Part |")[1].split("\n\n")[0].splitlines()[2:]:
            _, heading, links, *_ = row.split("|")
            part = heading.strip() or part
            for title, name in re.findall(r"\[(.*?)\]\((?:docs/)?(.*?)\)", links):
                yield part, title, name

    assert list(listed(README)) == book
    assert list(listed(DOCS / "index.md")) == book[1:]


@each_of([README, CRATE, ROOT / "CHANGELOG.md"])
def test_the_links_that_mkdocs_does_not_check(page):
    for target in re.findall(r"\]\((?!https:)([^)#]+)", read(page)):
        assert (page.parent / target).exists()


@each_of([*PAGES, CRATE])
def test_no_block_escapes_the_tests(page):
    """Cargo runs the blocks of the crate's README, and those marked "text" are formulas."""
    assert 'include_str!("../README.md")' in read(ROOT / "core/src/lib.rs")
    languages = ["rust"] if page == CRATE else ["python", "console", "sh", "text"]
    fences = re.findall(r"(?m)^ *(?:```|~~~).*", read(page))
    assert set(fences[::2]) <= {f"```{language}" for language in languages}
    assert fences[1::2] == ["```"] * len(fences[::2])
    assert not any(">>>" in block for block in blocks(page, "text"))
    for block in blocks(page, "console"):
        assert block.startswith("$")
        assert not re.search(r"(?m)^\$(?! twentyone)", block)


@pages_with("sh")
def test_shell_blocks_name_what_exists(page):
    """These build the package, so a test cannot run them. tests/packaging installs it each way."""
    targets = re.findall(r"(?m)^([\w-]+):", read(ROOT / "Makefile"))
    for line in "".join(blocks(page, "sh")).splitlines():
        match shlex.split(line, comments=True):
            case ["make", target]:
                assert target in targets
            case ["pip", "install", source]:
                assert re.fullmatch(r"\.|git\+file://\S+|dist/twentyone-\*\.whl", source)
            case _:
                pytest.fail(f"no test covers {line}")


def test_the_overview_lists_the_extras():
    extras = tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["optional-dependencies"]
    assert set(re.findall(r"\[(\w+)\]`", read(DOCS / "index.md"))) == set(extras)


def test_the_api_page_has_every_public_name():
    shown = re.findall(r"(?m)^::: twentyone\.(\w+)$", read(DOCS / "api.md"))
    assert sorted([*shown, "CountingGame", "Heaps", "LimitError"]) == sorted(twentyone.__all__)
    assert {"CountingGame", "Heaps"} <= set(twentyone.counting.__all__)
    assert "`twentyone.LimitError`" in read(DOCS / "api.md")


def test_the_page_of_the_command_line():
    page = read(DOCS / "cli.md")
    table = page.split("| Command |")[1].split("\n\n")[0]
    examples = [shlex.split(line) for line in re.findall(r"(?m)^\| `(.*?)`", table)]
    commands = re.findall(r"(?m)^    (\w+)", run_command("--help")[1])
    assert sorted(example[0] for example in examples) == sorted(commands)
    for example in examples:
        assert run_command(*example, typed=b"quit\n")[::2] == (0, "")
    helps = "".join(run_command(command, "--help")[1] for command in commands)
    assert set(re.findall(r"--\w[\w-]*", page)) <= set(re.findall(r"--\w[\w-]*", helps))


@pages_with("python")
def test_python_blocks(page, tmp_path, monkeypatch):
    if "import polars" in page.read_text(encoding="utf-8"):
        pytest.importorskip("polars")
    monkeypatch.chdir(tmp_path)
    names, runner = (
        {},
        doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS),
    )
    for block in blocks(page, "python"):
        if block.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert runner.run(test, clear_globs=False).failed == 0
            names = test.globs
        else:
            defined = set(names)
            exec(block, names)
            for name in names.keys() - defined:
                if name.startswith("test_"):
                    names[name]()


def public_callables(module):
    for name in module.__all__:
        member = getattr(module, name)
        if inspect.ismodule(member):
            yield from public_callables(member)
        elif member is not twentyone.LimitError:
            yield member
            methods = inspect.getmembers(member) if inspect.isclass(member) else ()
            for name, own in methods:
                is_method = inspect.isfunction(own) or inspect.ismethod(own)
                if is_method and name[0] != "_" and own.__module__.startswith("twentyone"):
                    yield own


@pytest.mark.parametrize(
    "function", dict.fromkeys(public_callables(twentyone)), ids=lambda own: own.__qualname__
)
def test_help_is_enough_to_call_it(function):
    _, *parts = re.split(r"(?m)^(\w+)\n-+\n", inspect.getdoc(function))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    names = [name for name in inspect.signature(function).parameters if name != "self"]
    wanted = ["Parameters"] * bool(names) + ["Returns"] * (not inspect.isclass(function))
    assert list(sections) == [*wanted, "Raises", "Examples"]
    headings = re.findall(r"(?m)^\S.*", sections.get("Parameters", ""))
    assert re.findall(r"\w+", " ".join(headings)) == names


def rehomed_methods():
    """Doctest overlooks the methods of a class that names another module as its home."""
    public = (
        getattr(home, name) for home in (twentyone, twentyone.blackjack) for name in home.__all__
    )
    for owner in filter(inspect.isclass, public):
        for name, member in inspect.getmembers(owner, inspect.isfunction):
            if ">>>" in (member.__doc__ or "") and member.__module__ != owner.__module__:
                yield pytest.param(owner, member, id=f"{owner.__name__}.{name}")


@pytest.mark.parametrize(("owner", "method"), list(rehomed_methods()))
def test_the_examples_of_methods(owner, method):
    names = vars(sys.modules[owner.__module__])
    test = doctest.DocTestParser().get_doctest(method.__doc__, names, method.__qualname__, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test).failed == 0


@pages_with("console")
def test_console_blocks(page):
    for session in re.split(r"(?m)^\$ twentyone", "".join(blocks(page, "console")))[1:]:
        line, shown = session.split("\n", 1)
        typed = "".join(answer for _, answer in PROMPT.findall(shown))
        assert run_command(*shlex.split(line), typed=typed.encode()) == (
            0,
            PROMPT.sub(r"\1", shown),
            "",
        )
