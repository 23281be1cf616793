"""The two books that .ci/run builds: the default one, and one with other parameters."""

from pathlib import Path

import nbformat
import pandas as pd
import pytest

from memrnn_lib.publishing.sources import all_chapters

BUILD = Path(__file__).parents[2] / "_build"
SITE = BUILD / "html"
CHAPTERS = [chapter.name for chapter in all_chapters()]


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
        assert [
            out.text for c in cells for out in c.get("outputs", []) if out.get("name") == "stderr"
        ] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_reads_offline_on_a_phone(open_page, name):
    page = open_page(SITE / f"notebooks/{name}.html", viewport={"width": 390, "height": 800})
    if formulae := page.locator(".math").count():
        page.wait_for_function(
            f"document.querySelectorAll('.math mjx-container').length >= {formulae}"
        )
    assert page.locator("mjx-merror").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    for image in page.locator("article img").all():
        assert len(image.get_attribute("alt")) > 20
        assert image.evaluate(
            "i => i.naturalWidth > 0 && i.parentNode.querySelector('.memrnn-source') !== null"
        )
    download = page.locator("a[href$='.ipynb']").first.get_attribute("href")
    assert nbformat.read(SITE / "notebooks" / download, 4).cells


@pytest.mark.parametrize("name", ["11_units_compared", "22_explorer"])
def test_captions_stand_on_the_dark_page_in_the_dark_theme(open_page, name):
    page = open_page(SITE / f"notebooks/{name}.html", color_scheme="dark")
    backgrounds = page.eval_on_selector_all(
        ".text_html:has(figcaption)", "all => all.map(e => getComputedStyle(e).backgroundColor)"
    )
    assert set(backgrounds) == {"rgba(0, 0, 0, 0)"}


def test_navigation_and_search(open_page):
    page = open_page(SITE / "index.html", viewport={"width": 390, "height": 800})
    page.wait_for_url("**/00_introduction.html")
    page.locator("button.primary-toggle:visible").click()
    page.get_by_role("link", name="Glossary", exact=True).click()
    page.wait_for_url("**/glossary.html")
    page = open_page(SITE / "search.html", "?q=simplex")
    page.wait_for_selector("#search-results a[href*='17_without_projection']")


def test_the_explorer_works_inside_the_book(open_page):
    page = open_page(SITE / "notebooks/22_explorer.html")
    page.locator(".hx-handle").last.press("ArrowRight")
    assert page.inner_text("#hx-playground [data-name=ecio]") == f"{(2.5**2 + 1) ** 0.5:.2f}"
    assert page.url.endswith("22_explorer.html")
