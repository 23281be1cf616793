"""The two books that .ci/run builds: the default one, and one with other parameters."""

import re
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from pybtex.database import parse_string

from memrnn_lib.book.publishing.pages import Page, all_pages
from memrnn_lib.book.publishing.rendering import render
from memrnn_lib.book.publishing.sources import all_chapters
from memrnn_lib.store import Output
from memrnn_lib.version import VERSION

BUILD = Path(__file__).parents[2] / "_build"
SITE = BUILD / "html"
CHAPTERS = [chapter.name for chapter in all_chapters()]
PHONE = {"viewport": {"width": 390, "height": 800}}
PROJECTOR = {"viewport": {"width": 1280, "height": 720}}


@pytest.fixture
def read(open_page):
    """Opens a chapter from its folder, and waits until it is set."""

    def chapter(name, **options):
        page = open_page(SITE / f"notebooks/{name}.html", **options)
        page.evaluate("""async () => {
            await window.MathJax?.startup.promise;
            await document.fonts.ready;
            for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        }""")
        return page

    return chapter


def dead_links(site):
    pages = {p: BeautifulSoup(p.read_bytes(), "html.parser") for p in site.glob("[bn]*/**/*.html")}
    dead = []
    for path, page in pages.items():
        for link in page.select("article a[href]"):
            address = urlsplit(link["href"])
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            lacks_anchor = (
                address.fragment
                and target in pages
                and not pages[target].find(id=unquote(address.fragment))
            )
            if not address.scheme and (not target.exists() or lacks_anchor):
                dead.append((path.name, link["href"]))
    return dead


@pytest.mark.parametrize("name", CHAPTERS)
def test_other_parameters_change_the_outcome_and_nothing_warns(name):
    usual, other = (
        pd.read_csv(folder / "outcomes.csv").filter(like=name)
        for folder in (BUILD, BUILD / "other")
    )
    assert not usual.empty
    assert not usual.equals(other)
    for folder in (BUILD, BUILD / "other"):
        cells = nbformat.read(folder / f"executed/{name}.ipynb", 4).cells
        said = [
            out.text for c in cells for out in c.get("outputs", []) if out.get("name") == "stderr"
        ]
        assert said == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_reads_offline_on_a_phone(read, name):
    page = read(name, **PHONE)
    assert page.locator(".math mjx-container").count() == page.locator(".math").count()
    assert page.locator("mjx-merror").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    images = page.eval_on_selector_all(
        ".memrnn-figure img", "all => all.map(i => [i.alt, i.naturalWidth])"
    )
    # A figure drawn 375 px wide keeps its text at 12 px.
    assert [image for image in images if len(image[0]) <= 20 or not 0 < image[1] <= 440] == []
    numbers = page.locator(".memrnn-figure .memrnn-number").all_text_contents()
    chapter = "" if name in ("00_introduction", "findings") else f"{int(name[:2])}."
    assert numbers == [f"Figure {chapter}{n + 1}" for n in range(len(images))]
    cut_off_without_a_sign = page.eval_on_selector_all(
        ".memrnn-table > div:not(.scrolls), div.math > mjx-container:not(.scrolls), .eqno",
        """all => all.filter(e => e.checkVisibility() && (
            e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > 390
        )).map(e => e.textContent)""",
    )
    assert cut_off_without_a_sign == []
    assert not page.locator(":is(.tag_parameters, .tag_setup) pre:visible").count()


def test_no_link_of_the_book_is_dead_and_the_map_points_at_the_equations():
    assert dead_links(SITE) == []
    paper_map = (SITE / "book/paper-map.html").read_text(encoding="utf-8")
    assert "08_ecior.html#equation-15" in paper_map
    assert "dtype[" not in (SITE / "book/api.html").read_text(encoding="utf-8")


def test_a_single_chapter_has_live_links_launch_buttons_and_its_own_values(tmp_path, open_page):
    render([BUILD / "other/executed/07_scfm.ipynb"], Output(tmp_path), "https://github.com/o/r")
    assert dead_links(tmp_path / "html") == []
    page = open_page(tmp_path / "html/notebooks/07_scfm.html")
    assert page.locator("article .xref.myst").count() == 0  # a link that went nowhere
    assert "window = 7" in page.inner_text(".tag_parameters summary")
    assert re.findall(r"window = (\d+)", page.text_content(".tag_parameters pre")) == ["7"]
    for address in (
        "https://mybinder.org/v2/gh/o/r/memrnn-launch?urlpath=lab/tree/notebooks/07_scfm.ipynb",
        "https://colab.research.google.com/github/o/r/blob/memrnn-launch/notebooks/07_scfm.ipynb",
    ):
        assert page.locator(f"a[href='{address}']").count() == 1
    page.locator("article a[href*='elsewhere-06']").first.click()
    assert "memrnn chapter scpr" in page.inner_text("section:target, section:has(> :target)")


def test_every_page_states_the_version_and_the_citation():
    cited = yaml.safe_load((BUILD.parent / "CITATION.cff").read_bytes())
    for page in [*all_pages(SITE), Page(SITE, "search")]:
        text = page.soup.select_one("footer #how-to-cite").get_text()
        for part in (f"Version {VERSION}", cited["title"], cited["references"][0]["title"]):
            assert text.count(part) == 2, page.name  # in words, and in BibTeX
    entry = parse_string(page.soup.select_one("#how-to-cite pre").get_text(), "bibtex")
    assert [one.fields["title"] for one in entry.entries.values()][:1] == [cited["title"]]


def test_the_sidebar_leads_to_the_citation(read):
    page = read("05_scrr", **PROJECTOR)
    page.get_by_role("link", name=f"Version {VERSION}").click()
    expect(page.locator("#how-to-cite")).to_be_in_viewport()


def test_each_download_is_named_for_its_figure_and_its_subject():
    for page in all_pages(SITE):
        links = page.soup.select("a.memrnn-save")
        assert len({link["download"] for link in links}) == len(links)
        for link in links:
            number, kind = link.find_parent("figure")["id"], link.get_text().lower()
            subject = re.fullmatch(rf"{number}-([\w-]{{4,90}})\.{kind}", link["download"])
            assert subject and subject[1] not in ("figure", "table", "data"), link["download"]


def test_the_site_holds_no_path_of_this_machine():
    paths = [f"{BUILD.parent}/", f"{tempfile.gettempdir()}/", "/site-packages/"]
    for site in (SITE, BUILD / "other/html"):
        for file in (*site.rglob("*.html"), *site.glob("_sources/**/*.ipynb")):
            text = file.read_text(encoding="utf-8")
            assert [path for path in paths if path in text] == [], file


def test_the_api_fits_a_phone_and_its_icons_are_light(open_page):
    page = open_page(SITE / "book/api.html", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    cut_off = page.eval_on_selector_all(
        "dl.py :is(dt, p)", "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).length"
    )
    assert cut_off == 0
    assert page.locator("button.primary-toggle:visible .fa-bars").bounding_box()["width"] > 8
    assert (SITE / "_static/scripts/fontawesome.js").stat().st_size < 1000


def test_navigation_on_a_phone(open_page):
    page = open_page(SITE / "index.html", **PHONE)
    page.wait_for_url("**/00_introduction.html")
    page.locator("button.primary-toggle:visible").click()
    page.get_by_role("link", name="Glossary", exact=True).click()
    page.wait_for_url("**/glossary.html")


def test_a_notebook_and_a_figure_are_saved_from_a_folder(read):
    page = read("11_units_compared", **PROJECTOR)

    def saved(link):
        with page.expect_download() as download:
            page.locator(link).first.click()
        return download.value.suggested_filename, Path(download.value.path())

    page.locator(".dropdown-download-buttons > button").click()
    name, file = saved("a.btn-download-source-button")
    assert name == "11_units_compared.ipynb"
    prose = "".join(c.source for c in nbformat.read(file, 4).cells if c.cell_type == "markdown")
    assert "### Exercise 11.1" in prose and "make install" in prose and "```{" not in prose
    name, file = saved("a.memrnn-save[href$='.svg']")
    assert re.fullmatch(r"figure-11-1-.+\.svg", name) and "<path" in file.read_text("utf-8")
    name, file = saved("a.memrnn-save[href$='.csv']")
    assert re.fullmatch(r"figure-11-\d-.+\.csv", name) and len(pd.read_csv(file)) > 1


def test_a_figure_is_enlarged_by_mouse_and_by_keyboard_within_the_screen(read):
    page = read("11_units_compared", **PROJECTOR)
    figure, enlarged = page.locator(".memrnn-figure").first, page.locator(".memrnn-enlarged img")
    figure.locator("img").click()
    box = enlarged.bounding_box()
    assert box["width"] > 1200 and box["y"] + box["height"] <= 720
    enlarged.click()
    figure.get_by_role("button", name="Enlarge").press("Enter")
    assert enlarged.is_visible()
    page.keyboard.press("ArrowRight")  # which elsewhere turns the page
    page.keyboard.press("Escape")
    assert not enlarged.is_visible()
    assert page.evaluate("document.activeElement.textContent") == "Enlarge"
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_a_solution_opens_from_anywhere_on_its_bar(read):
    page = read("05_scrr", **PROJECTOR)
    solution, address = page.locator("details.solution").first, page.url
    for x in (5, 120, 600):
        for is_open in (True, False):
            solution.locator("> summary").click(position={"x": x, "y": 18})
            assert solution.locator("p").last.is_visible() == is_open
    assert page.url == address


def test_the_dark_theme_has_no_white_boxes_and_prints_dark_on_white_without_folds(read):
    page = read("05_scrr", color_scheme="dark")
    backgrounds = page.eval_on_selector_all(
        ".text_html:has(figcaption), .memrnn-figure img",
        "all => all.map(e => getComputedStyle(e).backgroundColor)",
    )
    assert set(backgrounds) == {"rgba(0, 0, 0, 0)"}
    page.locator("details.solution > summary").first.click()
    page.emulate_media(media="print")
    page.wait_for_function("document.documentElement.dataset.theme === 'light'")
    ink = page.eval_on_selector("article p", "e => getComputedStyle(e).color")
    assert max(map(int, re.findall(r"\d+", ink))) < 80
    assert page.locator("details.solution:visible").count() == 1
    assert page.locator("article h1:visible").count() == 1
    assert not page.locator("details.hide:visible, .memrnn-tools:visible").count()
