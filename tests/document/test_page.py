"""The saved page and the notebook fragment, in a real browser."""

import re
from itertools import pairwise

import numpy as np
import pytest
from document.samples import AWKWARD, INTERCEPT, SLOPE, X, Y, awkward, oversized, report

from reta import document as d
from reta.document.characters import one_line

PHONE = {"width": 360, "height": 740}
SIMPLE = d.Document([d.LineFinder(X, Y, "faltas", "notas", INTERCEPT, SLOPE)], lang="en")
LEAST = np.sum((Y - INTERCEPT - SLOPE * X) ** 2)


def readout(page):
    """The intercept, slope and sum that the reader sees."""
    texts = page.locator(".finder-equation span, .finder-sum strong").all_inner_texts()
    return [float(text.translate(str.maketrans("−,", "-.", " "))) for text in texts]


def assert_sum_fits_line(page, x=X, y=Y, weights=1):
    intercept, slope, total = readout(page)
    assert total == pytest.approx(np.sum(weights * (y - intercept - slope * x) ** 2), rel=2e-3)


def centre(page, index):
    handle = page.get_by_role("slider").nth(index)
    handle.scroll_into_view_if_needed()
    box = handle.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_finder_starts_at_the_mean_and_follows_the_mouse(visit):
    page = visit(SIMPLE)
    assert readout(page) == pytest.approx([Y.mean(), 0, Y.var() * len(Y)], rel=1e-4)
    x, y = centre(page, 0)
    other_end = centre(page, 2)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 30, y - 60, steps=3)
    page.mouse.up()
    page.mouse.move(x, y + 50)
    assert centre(page, 0) == pytest.approx((x, y - 60), abs=1)
    assert centre(page, 2) == pytest.approx(other_end, abs=1)
    assert readout(page)[1] < 0
    assert_sum_fits_line(page)


def test_the_finder_follows_a_finger_without_scrolling(visit):
    page = visit(SIMPLE, viewport={"width": 360, "height": 500}, has_touch=True, is_mobile=True)
    x, y = centre(page, 1)
    scrolled = page.evaluate("scrollY")
    screen = page.context.new_cdp_session(page)
    for kind, up in [("touchStart", 0), ("touchMove", 20), ("touchMove", 40), ("touchEnd", None)]:
        touches = [] if up is None else [{"x": x, "y": y - up}]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    assert page.evaluate("scrollY") == scrolled
    assert centre(page, 1) == pytest.approx((x, y - 40), abs=1)
    assert_sum_fits_line(page)


def test_the_keyboard_moves_the_line_and_snaps_to_least_squares(visit):
    page = visit(SIMPLE)
    start = readout(page)
    for key in ["Tab", "Tab", "Tab", *["PageDown"] * 12]:
        page.keyboard.press(key)
    assert page.locator(":focus").get_attribute("aria-valuenow") in ("0.0", "-0.0")
    assert_sum_fits_line(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator(".finder-found").wait_for()
    assert readout(page) == pytest.approx([INTERCEPT, SLOPE, LEAST], rel=5e-4)
    assert "no other has a smaller sum" in page.get_by_role("status").inner_text()
    page.emulate_media(reduced_motion="reduce")
    page.get_by_text("Start again").click()
    assert readout(page) == start


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 800}])
def test_each_residual_is_drawn_as_a_square(visit, viewport):
    boxes = visit(SIMPLE, viewport=viewport).eval_on_selector_all(
        ".finder rect", "all => all.map(r => [r.getBBox().width, r.getBBox().height])"
    )
    wide, high = np.array(boxes).T
    assert wide == pytest.approx(high, abs=0.5)
    residuals = np.abs(Y - Y.mean())
    assert high / high.max() == pytest.approx(residuals / residuals.max(), abs=1e-3)


@pytest.mark.parametrize("weighted", [False, True])
def test_the_sum_covers_rows_that_are_not_drawn(visit, weighted):
    rng = np.random.default_rng(3)
    x, w = rng.uniform(0, 10, 5000), rng.uniform(1, 3, 5000) ** weighted
    y = 2 + x + rng.normal(size=5000)
    slope, intercept = np.polyfit(x, y, 1, w=np.sqrt(w))
    mean = np.average(x, weights=w)
    sums = d.Sums(5000, mean, w @ (x - mean) ** 2, w @ (y - intercept - slope * x) ** 2, w.sum())
    given = (x[:200], y[:200], "x", "y", intercept, slope, sums)
    finder = d.LineFinder(*given) if weighted else d.LineFinder(x, y, *given[2:6])
    page = visit(d.Document([finder], lang="pt"))
    page.get_by_role("slider").first.press("PageDown")
    assert_sum_fits_line(page, x, y, w)
    assert page.locator("circle").count() <= 300
    assert "das 5000 observações" in page.inner_text(".finder")


@pytest.mark.parametrize("y", [[3, 3, 3], [0, 0, 0], [1, 2, 3]])
def test_the_finder_copes_with_an_exact_fit(visit, y):
    finder = d.LineFinder([0, 1, 2], y, "x", "y", y[0], y[1] - y[0])
    page = visit(d.Document([finder]), reduced_motion="reduce")
    assert_sum_fits_line(page, np.arange(3), np.array(y))
    page.get_by_text("Show the least-squares line").click()
    assert readout(page) == [y[0], y[1] - y[0], 0]


def test_without_javascript_the_page_shows_the_answer_and_no_controls(visit):
    page = visit(SIMPLE, java_script_enabled=False)
    assert readout(page) == pytest.approx([INTERCEPT, SLOPE, LEAST], rel=5e-4)
    assert page.locator("circle").count() == len(X)
    assert page.locator("button:visible, [role=slider]:visible").count() == 0
    assert "Drag" not in page.inner_text("body")


def test_the_fitted_response_of_the_finder_wears_a_hat(visit):
    response = visit(SIMPLE).locator(".finder-equation code").first
    assert "gradient" in response.evaluate("code => getComputedStyle(code).backgroundImage")


def test_the_finder_is_not_printed(visit):
    page = visit(SIMPLE)
    assert page.is_visible(".finder")
    page.emulate_media(media="print")
    assert not page.is_visible(".finder")


@pytest.mark.parametrize("make", [report, oversized, awkward])
def test_nothing_widens_a_phone_screen_or_overflows_on_paper(visit, make):
    page = visit(make(), viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.set_viewport_size({"width": 620, "height": 900})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 620


def test_a_long_page_has_contents_alt_text_and_a_dark_theme(visit):
    page = visit(report(), color_scheme="dark")
    assert page.get_attribute("html", "lang") == "pt-BR"
    assert page.get_by_alt_text("Notas contra faltas.").evaluate("i => i.naturalWidth") > 1000
    page.get_by_role("link", name="Os resíduos").click()
    assert page.inner_text(":target") == "Os resíduos"
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, colour[4:-1].split(","))) < 50
    assert visit(SIMPLE).locator("nav").count() == 0


def test_names_stay_text_in_the_browser(visit):
    finders = [d.LineFinder(X, Y, text, text, INTERCEPT, SLOPE) for text in AWKWARD]
    document = awkward()
    page = visit(d.Document([*document.blocks, *finders], document.title))
    expected = [one_line(text) for text in AWKWARD]
    for selector in ("h2", "nav a", ".finder-x", ".finder-equation code:first-child"):
        assert page.locator(selector).all_text_contents() == expected
    assert page.title() == one_line(document.title)
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)


def test_the_fragment_takes_its_colours_from_the_notebook_and_restyles_nothing_else(visit):
    host = '<meta charset="utf-8"><body style="background:#111;color:rgb(1,2,3)"><p id="host">x</p>'
    margin = "getComputedStyle(host).margin"
    before = visit(host).evaluate(margin)
    page = visit(host + report().to_html())
    colours = page.eval_on_selector_all(
        ".reta :is(p, td, th, pre, code, math)", "all => all.map(e => getComputedStyle(e).color)"
    )
    assert set(colours) == {"rgb(1, 2, 3)"}
    assert page.evaluate(margin) == before


def press_while_it_helps(page):
    """As a patient person would: each handle, each way, for as long as the sum falls."""
    for _round in range(60):
        before = readout(page)[2]
        for handle in page.get_by_role("slider").all():
            for key, back in [("ArrowUp", "ArrowDown"), ("ArrowDown", "ArrowUp")]:
                total = np.inf
                while (now := readout(page)[2]) < total:
                    if page.locator(".finder-found").count():
                        return
                    total = now
                    handle.press(key)
                handle.press(back)
        assert readout(page)[2] < before


def test_the_arrow_keys_alone_reach_the_least_sum(visit):
    page = visit(SIMPLE)
    press_while_it_helps(page)
    assert readout(page) == pytest.approx([INTERCEPT, SLOPE, LEAST], rel=5e-4)
    assert "no other has a smaller sum" in page.get_by_role("status").inner_text()
    page.get_by_role("slider").first.press("Shift+ArrowUp")
    assert "Very close" in page.get_by_role("status").inner_text()


def test_a_line_dragged_onto_the_least_squares_line_is_told_so(visit):
    page = visit(SIMPLE, reduced_motion="reduce")
    page.get_by_text("Show the least-squares line").click()
    heights = [page.get_by_role("slider").nth(e).get_attribute("aria-valuenow") for e in (0, 2)]
    page.get_by_text("Start again").click()
    for end, height in zip((0, 2), heights, strict=True):
        x, y = centre(page, end)
        box = page.locator(".finder-plot").bounding_box()
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x, round(box["y"] + box["height"] * (1 - float(height) / 100)), steps=4)
        page.mouse.up()
    assert "no other has a smaller sum" in page.get_by_role("status").inner_text()


@pytest.mark.parametrize(
    ("x", "is_date", "pattern"),
    [
        (X * 7000, False, r"\d+"),
        (X * 1.3e8 + 1e9, False, r"[\d.e+]+"),
        (X * 1e-5 + 1, False, r"[\d.]+"),
        (X * 300 + 15000, True, r"20\d\d"),
        (X + 19000, True, r"2022-01-\d\d"),
    ],
)
def test_the_labels_of_the_axis_stand_apart_and_dates_are_dates(visit, x, is_date, pattern):
    slope, intercept = np.polyfit(x, Y * 1e6, 1)
    finder = d.LineFinder(x, Y * 1e6, "x", "y", intercept, slope, x_is_date=is_date)
    labels = visit(d.Document([finder]), viewport=PHONE).locator("text[text-anchor=middle]").all()
    boxes = [label.bounding_box() for label in labels]
    assert len(boxes) > 1
    assert all(a["x"] + a["width"] + 3 < b["x"] for a, b in pairwise(boxes))
    assert all(re.fullmatch(pattern, label.text_content()) for label in labels)
