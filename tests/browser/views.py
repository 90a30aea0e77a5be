"""Read everything that a page shows, and operate any of its controls."""

import re
from pathlib import Path

from helpers import wait_until
from steps import TIMEOUT_MS, open_dropdown, search_word

from embedlab.jobs.scheduler import JobScheduler

_READ_VIEW, _LIST_PROBLEMS = (
    Path(__file__).with_name(name).read_text() for name in ("read_view.js", "layout_problems.js")
)
_BUTTONS = re.compile(r"^(Next|Step|\+100|Back to all words|Clear|Map these alone|\+|−|Near word|All)$")


def read_view(page, workspace=None):
    """Return what the page shows, once that has stopped changing and `workspace`, if set, has no active job."""
    readings = []

    def is_stable():
        page.wait_for_timeout(120)
        has_jobs = workspace is not None and JobScheduler(workspace).list_active_jobs()
        readings.append(None if has_jobs else page.evaluate(_READ_VIEW))
        return readings[-1] and readings[-4:] == readings[-1:] * 4

    wait_until(is_stable, TIMEOUT_MS / 1000)
    return readings[-1]


def list_layout_problems(page):
    return page.evaluate(_LIST_PROBLEMS)


def get_history_index(page):
    return page.evaluate("navigation.currentEntry.index")


def drag_on_map(page, offsets, modifier=None):
    """Drag through `offsets`, which are fractions of the first map's width and height."""
    (word_map := page.locator(".word-map").first).scroll_into_view_if_needed()
    box = word_map.bounding_box()
    start, *others = ((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in offsets)
    if modifier:
        page.keyboard.down(modifier)
    page.mouse.move(*start)
    page.mouse.down()
    for point in others:
        page.mouse.move(*point, steps=4)
    page.mouse.up()
    if modifier:
        page.keyboard.up(modifier)


def draw_lasso(page):
    """Enclose the left half of the map, which has some of the points of any layout, and not all."""
    drag_on_map(page, [(0.5, 0.5), (0.5, 0.98), (0.01, 0.98), (0.01, 0.02), (0.5, 0.02)], "Shift")


def zoom_map(page):
    page.locator(".word-map").first.hover(position={"x": 150, "y": 150})
    page.evaluate(  # one burst, however slow the machine is
        """() => { for (const deltaY of [-100, -100, -100]) document.querySelector('.word-map [role=img]')
            .dispatchEvent(new WheelEvent('wheel', { deltaY, clientX: 500, clientY: 350 })); }"""
    )


def list_actions(page, rng, words, in_popover=False):
    """Return a function for each visible control of the view, by the control's name."""
    actions, scope = {}, page.get_by_test_id("stPopoverBody") if in_popover else page
    for control in scope.locator("[class*=st-key-view-]:visible").all():
        name = re.search(r"st-key-view-(\S+)-\w+", control.get_attribute("class"))[1]
        actions[name] = lambda control=control: _operate_control(page, control, rng, words)
    if in_popover:
        return actions
    for button in page.get_by_test_id("stMain").get_by_role("button", name=_BUTTONS, disabled=False).all():
        actions[button.inner_text()] = button.click
    if page.locator(".word-map").count():
        actions |= {"zoom": lambda: zoom_map(page), "drag": lambda: drag_on_map(page, [(0.5, 0.5), (0.6, 0.4)])}
    if page.locator(".word-panel").count():
        actions |= {"search": lambda: search_word(page, rng.choice(words)), "lasso": lambda: draw_lasso(page)}
    return actions


def _operate_control(page, control, rng, words):
    def find_parts(selector):
        return control.locator(f"{selector}:visible").all()

    if tabs := find_parts("[role=tab][aria-selected=false]"):
        rng.choice(tabs).click()
    elif summaries := find_parts("summary"):
        summaries[0].click()
    elif sliders := control.locator("input[type=range]").all():
        slider = rng.choice(sliders)
        slider.press("ArrowLeft" if slider.evaluate("(input) => +input.value > +input.min") else "ArrowRight")
    elif comboboxes := find_parts("[role=combobox]"):
        open_dropdown(comboboxes[0])
        page.get_by_role("option").first.wait_for()
        rng.choice(page.get_by_role("option").all()[:6]).click()
        page.keyboard.press("Escape")
    elif control.locator("input[type=checkbox]").count():
        control.locator("label").first.click(position={"x": 8, "y": 10})
    elif fields := find_parts("input[type=number]"):
        fields[0].fill(str(int(float(fields[0].input_value() or 4)) + 1))
        fields[0].press("Enter")
    elif fields := find_parts(":is(input, textarea)"):
        fields[0].fill(" ".join(rng.sample(words, rng.choice([1, 1, 3]))))
        fields[0].blur()
    else:
        rng.choice(find_parts("button[role=radio][aria-checked=false]") or find_parts("button[aria-pressed]")).click()
