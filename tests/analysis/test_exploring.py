"""Getting from place to place in the HTML report, in Chromium."""

import base64
import re

import pytest

from support import explored, synthetic
from support.explored import HOUR, LONG_STEP, MS, ODD_NAME, STEP_MS
from support.job import Job
from support.page import CANVAS, ink_at, page, point, remarks, tip_at

pytestmark = pytest.mark.sanitize

LONG_MS = LONG_STEP * STEP_MS
FLAME = "#flame canvas"


@pytest.fixture(scope="module")
def steps(module_job):
    explored.write_steps(module_job.trace)
    return page(module_job)


def selected(browser):
    """The title of what is selected, and its facts by name."""
    (title,) = browser.texts("#selection h3")
    return title.removesuffix(" Zoom to it"), dict(zip(browser.texts("#selection dt"),
                                                       browser.texts("#selection dd")))


def stands_at(browser):
    """The selected rank and millisecond, which must be in view."""
    view = browser.view()
    assert int(view.get("from", 0)) <= int(view["moment"]) <= int(view.get("to", 2**62))
    return int(view["rank"]), int(view["moment"]) / MS


def culprit(browser):
    return re.findall(r"culprit: rank (\d+)", browser.texts("#timeline .legend")[0])


def test_a_finding_leads_to_its_functions_longest_stretch_and_back(browser, steps, module_job):
    browser.open(steps, height=500)
    headlines = browser.texts("#findings h3")
    assert headlines == [row["headline"] for row in module_job.query("findings")]
    (index,) = [i for i, text in enumerate(headlines) if "refine" in text]
    browser.click(f".finding:nth-of-type({index + 1}) button")
    rank, ms = stands_at(browser)
    assert rank == 1 and LONG_MS + 20 < ms < LONG_MS + 80 and culprit(browser) == ["1"]
    assert selected(browser)[1]["Stack"] == "refine (app.py:30) ← main (app.py:11)"
    assert browser.evaluate("document.activeElement.ariaLabel") == "Timeline of the ranks"
    browser.press("n")
    assert LONG_MS + STEP_MS + 20 < stands_at(browser)[1] < LONG_MS + STEP_MS + 70
    browser.view()
    browser.evaluate("new Promise(done => { onhashchange = done; history.back() })")
    browser.settle()
    assert browser.view() == {} and remarks(browser).startswith("1.00 s in view")


@pytest.mark.parametrize("table, wanted, rank, first_ms, last_ms, title", [
    ("code", "refine", 1, LONG_MS + 20, LONG_MS + 80, "outside MPI, 100 ms"),
    ("culprits", "refine", 1, LONG_MS + 20, LONG_MS + 80, "outside MPI, 100 ms"),
    ("mpi-functions", "MPI_Recv", 0, LONG_MS + 20, LONG_MS + 89, "MPI_Recv, 69.0 ms"),
    ("call-paths", "MPI_Recv", 0, LONG_MS + 20, LONG_MS + 89, "MPI_Recv, 69.0 ms"),
    ("causes-of-waiting", "MPI_Recv", 1, LONG_MS - 20, LONG_MS + 80, "outside MPI, 100 ms"),
    ("threads-time", "sleep", 0, 80, 100, "outside MPI, 40.0 ms"),
])
def test_a_row_leads_to_its_place(browser, steps, table, wanted, rank, first_ms, last_ms, title):
    browser.open(steps, view=f"table={table}&filter={wanted}")
    browser.click("#tables .action")
    found_rank, ms = stands_at(browser)
    assert (found_rank, selected(browser)[0]) == (rank, title) and first_ms <= ms <= last_ms


def test_a_selected_call_tells_all_and_the_link_brings_it_back(browser, steps):
    browser.open(steps, view="mode=calls&messages=0")
    for kind in ("Pressed", "Released"):
        browser.mouse(kind, *point(browser, 0, 0.35), button="left", clickCount=1)
    title, facts = selected(browser)
    assert (title, facts["Start"]) == ("MPI_Recv, 59.0 ms", "0.32 s")
    assert facts["Does"] == "receive from rank 1, tag 3, 4,096 bytes"
    assert facts["Path"] == "swap (app.py:40) ← main (app.py:12)"
    browser.click("#selection button", "Zoom to it")
    browser.click("#flame button", "Difference")
    browser.click("#tables button", "Ranks")
    browser.click("header button", "Dark")
    browser.view()
    link, seen = browser.evaluate("location.href"), browser.texts("main")
    browser.open(link)
    assert browser.texts("main") == seen and remarks(browser).startswith("177 ms in view")
    assert browser.texts("header button") == ["Light"]


@pytest.mark.parametrize("view", [
    "from=9e99&to=-1&rank=7&ranks=5-2&moment=x&culprit=9&state=constructor&square=9-9-9",
    f"mark={ODD_NAME}&caller={ODD_NAME}&find={ODD_NAME}&zoom=99&table=__proto__&sort=%FF",
])
def test_an_edited_link_shows_the_whole_run_and_stays_text(browser, steps, view):
    browser.open(steps, view=view)
    assert remarks(browser).startswith("1.00 s in view") and browser.texts("img") == []
    assert ODD_NAME in browser.texts("#tables td")


def test_the_tip_names_the_call_that_fills_a_narrow_pixel(browser, job):
    """Each call is under a pixel wide, and has a very short one on either side."""
    (rank,) = synthetic.make_ranks(1, 1000 * MS)
    names = ["MPI_Bcast", "MPI_Reduce", "MPI_Scan"] * 3
    for i, name in enumerate(names):
        start = 500 * MS + 3 * i * MS
        rank.call("MPI_Wtime", start - 2000, start - 1000)
        rank.call(name, start, start + MS // 2)
        rank.call("MPI_Wtime", start + MS // 2 + 1000, start + MS // 2 + 2000)
    synthetic.write(job.trace, [rank])
    browser.open(page(job), view="mode=calls")
    tips = [tip_at(browser, *point(browser, 0, 0.50025 + 0.003 * i)) for i in range(len(names))]
    assert [tip.splitlines()[:2] for tip in tips] == [
        [f"{name}, 500 µs", f"starts at {0.5 + 0.003 * i:g} s"] for i, name in enumerate(names)]


def test_the_keyboard_reaches_every_control_and_steers_the_timeline(browser, steps):
    browser.open(steps)
    count = browser.evaluate("""(window.unseen = new Set([...document.querySelectorAll(
        "button, input, select, canvas")].filter(each => each.offsetParent))).size""")
    browser.evaluate("addEventListener('focusin', event => unseen.delete(event.target))")
    for _ in range(count + 2):  # tables scroll, and so take a turn too
        browser.call("Input.dispatchKeyEvent", type="keyDown", key="Tab", windowsVirtualKeyCode=9)
    assert browser.evaluate("[...unseen].map(each => each.outerHTML)") == []
    browser.focus(CANVAS)
    browser.press("+", "+", "ArrowRight")
    assert browser.view() == {"from": str(425 * MS), "to": str(675 * MS)}
    browser.press(".")
    assert selected(browser)[0] == "MPI_Send, 9.00 ms" and stands_at(browser) == (1, 474.5)
    browser.press("ArrowUp", "Enter")
    assert selected(browser)[0] == "MPI_Recv, 59.0 ms" and stands_at(browser) == (0, 474.5)
    assert remarks(browser).startswith("177 ms in view")
    browser.press("Escape", "0")
    assert browser.view() == {}


def test_the_flame_graph_gives_the_job_a_rank_and_a_difference(browser, steps):
    def chosen(view, *keys):
        browser.open(steps, view=view)
        browser.focus(FLAME)
        browser.press(*keys)
        return browser.texts("#flame .chosen")[0]

    assert chosen("", "ArrowDown", "ArrowDown").startswith("swap: 710 ms, 35.5% of the job")
    assert chosen("flame=rank&rank=0&mpi=0", "ArrowDown", "ArrowDown").startswith(
        "usual: 200 ms, 51.3% of rank 0")
    assert chosen("flame=difference&rank=1&versus=0&mpi=0", "ArrowDown", "ArrowDown").startswith(
        "refine: rank 1 510 ms, rank 0 0 s: 510 ms more")
    browser.click("#flame button", "Show on the timeline")
    rank, ms = stands_at(browser)
    assert rank == 1 and LONG_MS + 20 < ms < LONG_MS + 80


def test_the_stacks_of_the_culprit_lie_below_the_lanes(browser, steps):
    browser.open(steps)
    x, y = point(browser, 2, 0.25, depth=0)
    assert [tip_at(browser, x, y + 8 + 16 * row + 8).split("\n")[0] for row in range(3)] == [
        "main", "refine", ""]
    assert tip_at(browser, point(browser, 2, 0.29)[0], y + 32).split("\n")[0] == ODD_NAME


def test_a_rank_is_found_among_many_and_the_matrix_zooms_to_it(browser, job):
    synthetic.write_halo(job.trace, ranks=300, nodes=3, steps=2, compute_ns=20 * MS,
                         slow_rank=211, delay_ns=20 * MS)
    browser.open(page(job))
    assert culprit(browser) == ["211"]
    browser.enter("#find-rank", " Rank 17")
    assert browser.view() == {"rank": "17", "ranks": "13-21"}
    assert "compute 40.0 ms" in browser.texts("#selection")[0]
    browser.enter("#find-rank", "300")
    assert browser.evaluate("document.querySelector('#find-rank').validationMessage") == (
        'This report has ranks 0–299, and no "300".')
    browser.click("#matrix button", "Around rank 17")
    browser.focus("#matrix canvas")
    browser.press("ArrowDown", "ArrowRight")
    assert browser.texts("#matrix .chosen") == ["rank 9 → rank 10: 2 messages, 8.19 kB"]


def test_a_crash_leads_to_the_end_of_its_rank_and_a_row_to_the_unfinished_call(browser, job):
    waiter, dead = ranks = synthetic.make_ranks(2, 2000 * MS)
    for rank in ranks:
        rank.call("MPI_Allreduce", MS, 900 * MS)
        rank.signal, rank.ending = 15, synthetic.UNKNOWN
    waiter.stick("MPI_Allreduce", 1500 * MS, synthetic.ALL_TO_ALL)
    dead.end, dead.signal = 1000 * MS, 11
    synthetic.write(job.trace, ranks)
    browser.open(page(job), view="table=unfinished-calls")
    browser.click("#findings button", "Show on the timeline")
    assert (stands_at(browser), selected(browser)[0]) == ((1, 950), "outside MPI, 100 ms")
    browser.click("#tables .action")
    assert selected(browser)[0] == "MPI_Allreduce, unfinished after 500 ms"
    assert culprit(browser) == ["1"]


def test_a_thinned_timeline_of_hours_says_what_was_kept(browser, job):
    explored.write_thinned(job.trace)
    path = page(job)
    browser.open(path)
    assert "wall time 200 h" in browser.texts("header")[0]
    assert remarks(browser).startswith("200 h in view. What is hatched was left out to keep the "
                                       f"trace within its size: {197 / 200:.1%} of the run.")
    assert tip_at(browser, *point(browser, 0, 0.25)).endswith("\nleft out of the timeline")
    assert tip_at(browser, *point(browser, 0, 0.5025)).endswith(
        "\n100% waiting for another rank\nof what was kept")
    assert browser.evaluate("ticks(0, 3 * HOUR, 8, TIME_UNITS).map(({text}) => text)")[:3] == [
        "0", "0.5 h", "1.0 h"]
    browser.open(path, view=f"from={99 * HOUR}&to={102 * HOUR}")
    assert [tip_at(browser, *point(browser, 0, share)).split("\n")[0]
            for share in (0.1, 0.36, 0.5, 0.9)] == [
        "left out of the timeline, 99.0 h", "outside MPI, over 900 s", "MPI_Barrier, 1800 s",
        "left out of the timeline, 98.0 h"]


@pytest.mark.parametrize("width", [320, 600])
def test_a_narrow_window_needs_no_scrolling_sideways(browser, steps, width):
    browser.open(steps, width=width, view=f"mark=refine&rank=0&moment={350 * MS}&flame=difference")
    assert browser.evaluate("""[...document.querySelectorAll("body *")].filter(each =>
        !each.closest(".scroll") && each.getBoundingClientRect().right > innerWidth)
        .map(each => each.tagName)""") == []
    assert browser.evaluate("innerWidth") == width


@pytest.mark.parametrize("dark", [False, True])
def test_text_can_be_read_in_both_themes(browser, steps, dark):
    """WCAG asks for a contrast of 4.5."""
    def luminance(name):
        parts = [part / 255 for part in browser.evaluate(f"rgb('{name}')")]
        return sum(weight * (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4)
                   for weight, part in zip((0.2126, 0.7152, 0.0722), parts))

    browser.open(steps, dark)
    assert (luminance("card") < 0.5) == dark
    for ink in ("ink", "faint", "accent", "warning"):
        for ground in ("page", "card", "shade"):
            low, high = sorted(map(luminance, (ink, ground)))
            assert (high + 0.05) / (low + 0.05) >= 4.5, (ink, ground)


def test_a_dark_page_is_printed_light_and_without_controls(browser, steps):
    browser.open(steps, dark=True)
    browser.evaluate("""addEventListener("beforeprint", () => window.printed = colour("card"))""")
    pdf = base64.b64decode(browser.call("Page.printToPDF")["data"])
    assert browser.evaluate("[printed, colour('card')]") == ["#ffffff", "#191f27"]
    assert 2 <= len(re.findall(rb"/Type /Page\b", pdf)) <= 5
    assert ink_at(browser, *point(browser, 0, 0.35)) == "wait"
    browser.call("Emulation.setEmulatedMedia", media="print")
    shown = browser.evaluate("""[...document.querySelectorAll("button, input")].filter(each =>
        each.offsetParent && !each.closest("th")).map(each => each.textContent)""")
    browser.call("Emulation.setEmulatedMedia", media="")
    assert shown == ["Automatic", "Job", "Bytes", "Messages", "Code"]


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("real"))
    job.record(2, "--sample", "500", explored.program())
    return job


def test_the_hot_line_of_a_real_run_is_shown_with_its_text(browser, real):
    path = page(real)
    browser.open(path, view="source=extra_work (explored.c)")
    rows = browser.evaluate("""[...document.querySelectorAll("#source tbody tr")].map(row =>
        [parseFloat(row.querySelector(".track div")?.style.width), row.cells[3].textContent,
         row.cells[4].textContent]).filter(([share]) => share > 60)""")
    line = explored.line_of("hot line")
    assert [row[1:] for row in rows] == [[str(line), explored.SOURCE[line - 1]]]
    assert "no report holds this" not in path.read_text()
    assert "the hot line" not in page(real, "trace", "--no-source").read_text()


def test_a_counter_on_the_timeline_adds_up_to_its_total(browser, real):
    browser.open(page(real), view="counter=perf::TASK-CLOCK&rank=1")
    assert "perf::TASK-CLOCK of rank 1" in browser.texts("#timeline .legend")[0]
    drawn = browser.evaluate("""eventPlot(timeInView(), report.names.events.findIndex(
        ({name}) => name === "perf::TASK-CLOCK")).curves.find(({name}) => name === "rank 1").steps
        .reduce((sum, [, span, rate]) => sum + span * rate / 1e9, 0)""")
    (total,) = [row["total"] for row in real.query("counters")
                if (row["rank"], row["thread"], row["event"]) == (1, 0, "perf::TASK-CLOCK")]
    assert drawn == pytest.approx(total, rel=0.02)
    assert re.search(r"\nrank 1 [\d.]+ \w+/s", tip_at(browser, *point(browser, 2, 0.5, depth=1)))
