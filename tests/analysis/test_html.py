"""The HTML report, as a reader meets it in Chromium."""

import json
import shutil

import pytest

from support import made_up, synthetic, viewed
from support.page import ink_at, page, point, remarks, tip_at
from support.viewed import SHOWN_NAME, STEPS

pytestmark = pytest.mark.sanitize

MS = 10**6


@pytest.fixture(scope="module")
def real(module_job):
    return page(viewed.record(module_job))


@pytest.fixture
def late(job):
    """Rank 0 computes for 60 of 100 ms and then sends; rank 1 waits for that from 20 ms on."""
    sender, receiver = ranks = synthetic.make_ranks(2, 100 * MS)
    sender.send(1, 60 * MS, 61 * MS, size=4096)
    receiver.receive(0, 20 * MS, 70 * MS, size=4096)
    receiver.host = "<b>other</b>"
    synthetic.write(job.trace, ranks)
    return page(job)


def test_the_page_opens_with_the_summary_and_fetches_nothing(browser, late):
    browser.open(late)
    assert browser.texts("h2")[:9] == ["Findings", "In short", "Efficiency", "Lost time",
                                       "Timeline", "Time per rank", "Communication",
                                       "Message sizes", "Tables"]
    assert browser.texts(".gauge b")[1] == f"{(99 + 50) / 2 / 99:.1%}"
    fetched = [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")
               if not sent["request"]["url"].startswith("data:")]
    assert fetched == [late.as_uri()]


def test_names_stay_text(browser, real):
    browser.open(real)
    browser.click("#tables button", "Regions")
    assert SHOWN_NAME in browser.texts("td")
    assert "</script><img src=x" in browser.texts("h1")[0]
    assert browser.texts("img") == [] and len(browser.texts("script")) == 2


def test_tables_sort_by_value_and_filter(browser, real):
    browser.open(real, view="table=mpi-functions")
    browser.click("th button", "Calls")
    calls = [int(text) for text in browser.texts("#tables td:nth-child(4)")]
    assert calls == sorted(calls, reverse=True) and calls[:2] == [4 * STEPS + 1, 4 * STEPS]
    browser.click("th button", "Calls")
    assert [int(text) for text in browser.texts("#tables td:nth-child(4)")] == sorted(calls)
    browser.enter("#tables input", " issend")
    assert browser.texts("#tables td:first-child") == ["MPI_Issend"]
    assert browser.texts("#tables td:nth-child(6)") == ["40.0 kB"]


def test_the_timeline_shows_who_waited_in_both_themes(browser, late):
    backgrounds = set()
    for dark in (False, True):
        browser.open(late, dark)
        backgrounds.add(browser.evaluate("getComputedStyle(document.body).backgroundColor"))
        inks = [ink_at(browser, *point(browser, 1, share)) for share in (0.1, 0.4, 0.63, 0.9)]
        assert inks == ["compute", "wait", "mpi", "compute"]
        assert ink_at(browser, *point(browser, 0, 0.3, depth=0.46)) == "ink"  # the critical path
    assert len(backgrounds) == 2
    assert tip_at(browser, *point(browser, 1, 0.4)).endswith("\n100% waiting for another rank")
    assert tip_at(browser, *point(browser, 0, 0.65, depth=0.955)) == (
        "rank 0 → rank 1\n4.10 kB, tag 0\nreceived 10.0 ms after the send began")


def test_zooming_in_shows_single_calls_and_dragging_moves(browser, late):
    browser.open(late)
    assert remarks(browser).startswith("100 ms in view. Binned")
    browser.mouse("Wheel", *point(browser, 1, 0.25), deltaX=0, deltaY=-600)
    browser.settle()
    assert remarks(browser).startswith("13.5 ms in view.") and "Binned" not in remarks(browser)
    assert tip_at(browser, *point(browser, 1, 0.1)).startswith("MPI_Recv, 50.0 ms\n")
    browser.mouse("Pressed", *point(browser, 1, 0.1), button="left", clickCount=1)
    browser.mouse("Moved", *point(browser, 1, 0.9), button="left", buttons=1)
    browser.mouse("Released", *point(browser, 1, 0.9), button="left")
    assert tip_at(browser, *point(browser, 1, 0.1)).startswith("outside MPI, 20.0 ms\n")
    browser.click("#timeline button", "Whole run")
    assert remarks(browser).startswith("100 ms in view")


def test_the_charts_give_their_figures(browser, late):
    def tip_in(selector, x, y):
        left, top, _, _ = browser.box(f"{selector} canvas")
        return tip_at(browser, left + x, top + y)

    browser.open(late)
    assert tip_in("#ranks", 300, 100) == (
        "rank 1\ncompute: 50.0 ms\nin MPI: 10.0 ms\nwaiting for another rank: 40.0 ms")
    assert tip_in("#sizes", 200, 100) == "4 KiB to under 8 KiB\n1 message\n4.10 kB in all"
    assert tip_in("#matrix", 220, 50) == "rank 0 → rank 1\n1 message\n4.10 kB"
    assert tip_in("#matrix", 100, 160) == ""
    browser.click("#matrix button", "Nodes")
    assert tip_in("#matrix", 220, 50).startswith("node → <b>other</b>\n")


def test_job_h5_alone_gives_the_binned_timeline(browser, late, job):
    shutil.move(job.trace / "job.h5", job.directory)
    browser.open(page(job, "job.h5"))
    assert ink_at(browser, *point(browser, 1, 0.4)) == "wait"
    assert "traces were not beside job.h5" in remarks(browser)


def test_a_profile_with_a_missing_rank_says_what_it_lacks(browser, job):
    ranks = synthetic.make_ranks(3, MS)
    for rank in ranks:
        rank.profile_mode, rank.timeline_end = True, 0
    synthetic.write(job.trace, [ranks[0], None, ranks[2]])
    browser.open(page(job))
    assert remarks(browser) == "Only totals were recorded."
    assert "rank 1" in browser.texts("#gaps")[0].lower()
    assert "not measured" in browser.texts("#efficiency")[0]


def test_many_ranks_are_binned_and_the_slow_one_still_shows(browser, job):
    synthetic.write_halo(job.trace, ranks=130, nodes=2, steps=2, slow_rank=77, delay_ns=900000)
    browser.open(page(job))
    assert "a lane sums 2 ranks" in remarks(browser)
    assert "a cell sums 2 senders" in browser.texts("#matrix .caption")[0]
    left, top, width, _ = browser.box("#ranks canvas")
    tip = tip_at(browser, left + 66 + (width - 66) * 38.5 / 65, top + 100)
    assert tip.startswith("ranks 76–77\n") and "most compute: rank 77, 2.00 ms" in tip


def test_many_calls_are_binned_to_fit_and_none_is_lost(browser, job):
    synthetic.write_halo(job.trace, ranks=4, steps=25000)
    path = page(job)
    assert path.stat().st_size < 10**7
    browser.open(path)
    browser.click("#timeline button", "Calls")
    assert "share a block" in remarks(browser) and "of 200,000 messages" in remarks(browser)
    assert browser.evaluate("""[...details[0].lanes.values()].map(lane =>
        lane.strands[0].calls.reduce((sum, block) => sum + block.count, 0))
        """) == [6 * 25000 + 2] * 4


def test_a_page_that_cannot_be_written_is_an_error(late, job):
    result = job.mpitally("report", "trace", "--html", "absent/report.html", status=1)
    assert "cannot write absent/report.html: No such file" in result.stderr


def test_the_page_alone_goes_to_standard_output(late, job):
    result = job.mpitally("report", "trace", "--html", "-")
    assert (result.stdout, result.stderr) == (late.read_text(), "")
    assert not (job.directory / "-").exists()


def test_a_quoted_tilde_is_the_home_directory(late, job):
    job.mpitally("report", "~/trace", "--html", "~/home.html", env={"HOME": str(job.directory)})
    assert (job.directory / "home.html").read_text() == late.read_text()


@pytest.mark.parametrize("name", ["rank-000000.h5", "job.h5"])
def test_a_trace_is_never_overwritten(late, job, name):
    before = (job.trace / name).read_bytes()
    result = job.mpitally("report", "trace", "--html", job.trace / name, status=1)
    assert "a file of a run" in result.stderr and (job.trace / name).read_bytes() == before


def is_painted(browser, document="document"):
    return browser.evaluate(f"""[...{document}.querySelectorAll("canvas")].map(canvas =>
        canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))
        """)


@pytest.mark.parametrize("width", [1, 74, 150, 300])
def test_a_narrow_window_draws_every_chart(browser, late, width):
    browser.open(late, width=width)
    assert is_painted(browser) == [True] * 4
    height = browser.evaluate("document.body.scrollHeight")
    browser.click("#timeline button", "Calls")
    browser.click("#timeline button", "Automatic")
    assert browser.evaluate("document.body.scrollHeight") == height


@pytest.mark.parametrize("style", ["display: none", "width: 0", "width: 150px"])
def test_a_hidden_or_narrow_frame_is_drawn_once_it_has_room(browser, late, job, style):
    outer = job.directory / "outer.html"
    outer.write_text(f'<iframe style="{style}"></iframe>')
    browser.open(outer)
    browser.evaluate(f"""new Promise(loaded => Object.assign(document.querySelector("iframe"),
        {{onload: loaded, srcdoc: {json.dumps(late.read_text())}}}))""")
    browser.settle()
    browser.evaluate('document.querySelector("iframe").style = "width: 1000px; height: 1400px"')
    browser.evaluate("""new Promise(drawn => { const check = () =>
        frames[0].document.querySelector("canvas").width > 800 ? drawn() : setTimeout(check, 20);
        check() })""")
    browser.settle()
    assert is_painted(browser, "frames[0].document") == [True] * 4


def test_the_matrix_shows_one_sided_traffic(browser, job):
    made_up.rank(job.trace, 0, 2, peers=[
        dict(peer=1, messages_sent=1, bytes_sent=8, rma_messages_sent=3, rma_bytes_sent=3000)])
    made_up.rank(job.trace, 1, 2)
    browser.open(page(job))
    browser.click("#matrix button", "One-sided")
    left, top, _, _ = browser.box("#matrix canvas")
    assert tip_at(browser, left + 220, top + 50) == (
        "rank 0 → rank 1\n3 one-sided transfers\n3.00 kB")
    assert "3 transfers, 3.00 kB in all, 1.00 kB on average" in browser.texts("#headlines dd")


def test_every_table_of_the_page_can_be_opened(browser, real):
    browser.open(real)
    for title in browser.texts("#tables .choice button"):
        browser.click("#tables .choice button", title)
        assert browser.texts("#tables .caption")
    seen = []
    for index in range(1, len(browser.texts("#tables option"))):
        browser.evaluate(f"""{{const menu = document.querySelector("#tables select");
            menu.selectedIndex = {index}; menu.onchange()}}""")
        browser.settle()
        seen.append(browser.texts("#tables th"))
        assert not {"NaN", "undefined"} & set(" ".join(browser.texts("td")).split())
    assert ["Rank", "Kind", "Cause rank", "Time"] in seen


def test_a_crash_opens_the_page(browser, job):
    ranks = synthetic.make_ranks(4, 2000 * MS)
    for rank in ranks:
        rank.barrier(MS, 2 * MS)
        rank.signal, rank.ending = 15, synthetic.UNKNOWN
        if rank.number != 1:
            rank.stick("MPI_Allreduce", 3 * MS, synthetic.ALL_TO_ALL)
    ranks[1].end, ranks[1].signal = 1002 * MS, 11
    synthetic.write(job.trace, ranks)
    browser.open(page(job))
    assert browser.texts("h2")[:6] == ["Findings", "In short", "Efficiency", "Lost time",
                                       "Endings", "These figures are partial"]
    (headline,) = browser.texts("#findings h3")
    assert headline == (
        "Rank 1 died first, of SIGSEGV (Segmentation fault); ranks 0,2-3 waited for it.")
    assert browser.texts("#endings td:nth-child(2)") == ["SIGTERM", "SIGSEGV"]
    assert browser.texts("#tables td")[:2] == ["MPI_Allreduce (unfinished)", "5.99 s"]
