"""The 90-minute lesson of the kit, given with a mouse and a keyboard."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from memrnn_lib import meaning
from memrnn_lib.book.publishing.kit import results

ROOT = Path(__file__).parents[2]
KIT = ROOT / "_build/kit"
ON_EACH_PROJECTOR = pytest.mark.parametrize("size", ["1024x768", "1280x720", "1920x1080"])

# Whatever is drawn beyond the slide, or under its buttons.
STRAYS = """(slide) => {
  const [edge, nav] = [slide, document.querySelector("nav")].map((e) => e.getBoundingClientRect());
  const strays = (box) => box.left < Math.max(edge.left, 0) - 1 || box.top < edge.top
    || box.right > Math.min(edge.right, innerWidth) + 1
    || box.bottom > Math.min(edge.bottom, box.right > nav.left ? nav.top + 8 : innerHeight);
  return [...slide.querySelectorAll(":scope > *, li, [data-scene]")]
    .filter((part) => strays(part.getBoundingClientRect())).map((part) => part.tagName);
}"""


@pytest.fixture
def project(open_page):
    def slides(size="1280x720", at=""):
        width, height = map(int, size.split("x"))
        page = open_page(KIT / "slides.html", viewport={"width": width, "height": height})
        titles = page.locator("section > :first-child").all_text_contents()
        page.goto(f"{page.url}#{[at in title for title in titles].index(True) + 1}")
        page.locator(".shown", has_text=at).wait_for(state="attached")
        return page

    return slides


def open_notes(slides):
    with slides.expect_popup() as opened:
        slides.keyboard.press("n")
    opened.value.wait_for_load_state()
    return opened.value


def place(page):
    return int(page.inner_text("#place").split("/")[0])


def follows(page, number):
    page.locator("#place").filter(has_text=re.compile(f"^{number} /")).wait_for()


def painted_widget(page):
    """Its text a frame later: a widget that was hidden is redrawn just before the next paint."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator(".shown .widget").inner_text()


def points(page):
    """Where the slide's movable points are: on the squared paper, and on the screen."""
    handles = page.locator(".shown .handle").evaluate_all("""(all) => all.map((handle) => {
      const { x, y, width, height } = handle.getBoundingClientRect();
      return [handle.ariaLabel.split(" at ")[1].replaceAll("−", "-").split(", ").map(Number),
        [x + width / 2, y + height / 2]];
    })""")
    return np.array(handles, float).swapaxes(0, 1)


def drag(page, index, squares):
    paper, screen = points(page)
    square = np.ptp(screen[:, 0]) / np.ptp(paper[:, 0])
    page.mouse.move(*screen[index])
    page.mouse.down()
    page.mouse.move(*(screen[index] + square * np.multiply(squares, (1, -1))), steps=2)
    page.mouse.up()


@ON_EACH_PROJECTOR
def test_every_slide_fits_the_screen(project, size):
    page = project(size)
    for number in range(1, page.locator("article").count() + 1):
        assert (place(page), page.locator(".shown section").evaluate(STRAYS)) == (number, [])
        page.keyboard.press("PageDown")


@ON_EACH_PROJECTOR
@pytest.mark.parametrize(("title", "area"), [("rubber band", "area"), ("Recall:", "words-0")])
def test_each_point_is_taken_and_follows_the_mouse(project, size, title, area):
    page = project(size, title)
    expected = points(page)[0]
    for index in range(len(expected)):
        by = (-3, 1) if expected[index, 0] > 5 else (3, -1)
        drag(page, index, by)
        expected[index] += by
        np.testing.assert_array_equal(points(page)[0], expected)
    shown = page.get_attribute(f".shown [data-name={area}]", "value")
    assert float(shown) == pytest.approx(meaning(expected[:5]).area)


@pytest.mark.parametrize(
    ("size", "title", "controls"),
    [
        ("1920x1080", "compare two shapes", ["[name=start]", ".word >> nth=9"]),
        ("1280x720", "rubber band", [".tick", ".handle >> nth=1", "button"]),
        ("1024x768", "Recall:", [".face >> nth=0", ".windows .face >> nth=1", ".handle >> nth=5"]),
    ],
)
def test_after_a_click_on_any_control_the_keys_turn_the_slides(project, size, title, controls):
    page = project(size, title)
    here = place(page)
    for control in controls:
        for forward, back in [("ArrowRight", "ArrowLeft"), ("Space", "ArrowUp")]:
            page.click(f".shown {control}")
            assert page.locator(".shown section").evaluate(STRAYS) == []
            before = painted_widget(page)
            page.keyboard.press(forward)
            assert place(page) == here + 1
            page.keyboard.press(back)
            assert (place(page), painted_widget(page)) == (here, before)


def test_a_point_reached_by_tab_has_the_arrows_until_escape(project):
    page = project(at="rubber band")
    here, first = place(page), points(page)[0][0]
    for key in ["Tab", "Tab", "Tab", "ArrowRight"]:
        page.keyboard.press(key)
    assert (place(page), list(points(page)[0][0] - first)) == (here, [0.5, 0])
    for key in ["Escape", "ArrowRight"]:
        page.keyboard.press(key)
    assert place(page) == here + 1


def test_no_slide_answers_a_problem_before_it_is_set(project):
    page = project()
    text = page.locator("main").evaluate("""(main) => [...main.querySelectorAll("section")].map(
      (slide) => [...slide.querySelectorAll("h2, p, li, td, img")].map(
        (part) => part.alt ?? part.textContent).join(" ")).join(" ")""")
    answers = {
        "problem 1": ["order"],
        "problems 2 and 3": ["corners", "huge"],
        "commit to a guess": [f"{results()['lstm'].chance:.2f}", "wrong text"],
        "problem 6": ["stores nothing"],
        "problem 7": ["average", "hedge", "50%"],
    }
    for problem, spoilers in answers.items():
        before, _, after = text.partition(problem)
        assert [spoiler for spoiler in spoilers if spoiler in before] == []
        assert spoilers[0] in after


def test_the_results_bear_out_what_the_slides_say_of_them():
    found = results()
    assert found["lstm"].value / 2 < found["lstm"].chance < found["lstm"].value
    retrained, hedged, replaced = found["one_word"].values()
    assert retrained / 1.5 < hedged < 1.5 * retrained < replaced / 2
    assert (found["memory"].loc["bits_low", list(found["priced"])] > 0).all()


def test_the_notes_follow_the_whole_lesson_and_the_class_sees_none(project):
    slides = project("1024x768")
    notes, source = open_notes(slides), (KIT / "slides.html").read_text(encoding="utf-8")
    for number in range(1, slides.locator("article").count() + 1):
        leader, follower = (slides, notes) if number % 2 else (notes, slides)
        follows(leader, number)
        follows(follower, number)
        aside = notes.locator("aside:visible")
        assert aside.inner_text().startswith(f"Slide {number} ")
        assert aside.evaluate("(one) => one.scrollHeight <= one.clientHeight")
        assert aside.locator("p").first.inner_html() not in source
        leader.keyboard.press("ArrowRight")


def test_a_drag_and_a_black_screen_in_the_notes_reach_the_projector(project):
    slides = project("1920x1080", "rubber band")
    drag(slides, 0, (1, 1))
    notes = open_notes(slides)
    notes.locator(".shown [aria-label='a at 1, 1']").wait_for()
    drag(notes, 0, (2, -2))
    slides.locator(".shown [aria-label='a at 3, −1']").wait_for()
    for state in ("hidden", "visible"):
        notes.keyboard.press("b")
        slides.locator(".shown h2").wait_for(state=state)


def test_the_two_windows_find_each_other_after_a_reload(project):
    slides = project(at="problem 1")
    notes, here = open_notes(slides), place(slides)
    for step, page in enumerate([slides, notes], 1):
        page.reload()
        slides.keyboard.press("ArrowRight")
        follows(notes, here + step)
    slides.keyboard.press("n")
    assert len(slides.context.pages) == 2
    slides.close()
    notes.get_by_text("No slides follow").wait_for()


def test_the_clock_says_how_far_behind_the_lesson_is(open_page):
    notes = open_page(KIT / "notes.html")
    notes.clock.install()
    notes.reload()
    notes.keyboard.press("ArrowRight")
    notes.clock.run_for(2000)
    notes.clock.fast_forward("07:00")
    assert "minutes 0 to 3" in notes.inner_text("aside:visible")
    assert notes.inner_text("#clock") == "Minute 7, 4 behind"
    notes.get_by_role("button", name="Set the clock").click()
    assert notes.inner_text("#clock") == "Minute 0"


def test_on_paper_the_notes_are_whole_and_keep_to_the_teachers_timetable(open_page):
    def pages(page):
        printed = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
        return ["".join(leaf.extract_text().split()) for leaf in printed.pages]

    notes = open_page(KIT / "notes.html")
    asides, leaves = notes.locator("aside").all_text_contents(), pages(notes)
    assert len(leaves) <= 6
    assert len(pages(open_page(KIT / "slides.html"))) == len(asides)
    for aside in asides:
        assert any("".join(aside.split()) in leaf for leaf in leaves), aside
    planned = re.findall(r"Slide (\d+) minutes (\d+) to (\d+)", " ".join(asides))
    guide = (ROOT / "book/teaching.md").read_text(encoding="utf-8")
    timetable = re.findall(r"^\| (\d+) \| (\d+)(?: to \d+)? \|", guide, re.M)
    assert len(timetable) > 5
    assert set(timetable) <= {(start, slide) for slide, start, _ in planned}
    assert planned[-1][2] == "90"
