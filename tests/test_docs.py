"""Every code block of the README and the docs runs, and prints what it shows."""

import doctest
import inspect
import re
import shlex
import sys

import pytest
import twentyone
from support import ROOT, run_command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PROMPT = re.compile(r"(?m)(\[y/n\] |move: )(.*\n)")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name
    )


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
