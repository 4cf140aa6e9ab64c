from dataclasses import replace

import pytest
from playwright.sync_api import expect

from refute.report.audit.rendering import render_audit
from refute.workflows.audit.results import (
    AuditReport,
    Cell,
    Column,
    ContestAudit,
    Mark,
    NewTest,
    PackageAudit,
    Remark,
    Row,
    Topic,
)
from tests.report.browser import launched, opened
from tests.report.files import HOSTILE

RIGHT, WRONG = f"accepted/{HOSTILE}", "wrong_answer/int.cpp"
PASSES, FAILS = Cell(Mark.PASSES, 0.25), Cell(Mark.WRONG_ANSWER, 0.5, f"token 1: {HOSTILE}")
SMALL = AuditReport(
    title=HOSTILE,
    time_limit=2,
    solutions=(Column(RIGHT, "accepted", "py"), Column(WRONG, "wrong_answer", "cpp")),
    tests=(
        Row("sample/1", {RIGHT: PASSES, WRONG: PASSES}, "sample"),
        Row("secret/bad", {}, "secret", invalid=HOSTILE),
        Row(f"secret/{HOSTILE}", {RIGHT: Cell(Mark.PASSES, 1.5), WRONG: PASSES}, "secret"),
    ),
    new_tests=(NewTest(Row("new test 1", {RIGHT: PASSES, WRONG: FAILS}), HOSTILE.encode(), b"7"),),
    remarks=(
        Remark(Topic.SURVIVOR, WRONG, HOSTILE, "new test 1"),
        Remark(Topic.LAX_CHECKER, "nan", "it is accepted", "sample/1", b"\n1", b"nan \xff"),
        Remark(Topic.LAX_VALIDATOR, "a tab", "it is accepted", given=b"1\t2 \r\n"),
        Remark(Topic.UNREACHED, "n = 1", HOSTILE, given=b""),
    ),
)


def large_report():
    names = [f"wrong_answer/solution-{number}.cpp" for number in range(20)]
    cells = dict.fromkeys(names, PASSES)
    rows = (Row(f"secret/g{n // 20}/{n}", cells, f"secret/g{n // 20}") for n in range(60))
    return AuditReport("Large", None, tuple(Column(n, "wrong_answer", "") for n in names), (*rows,))


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


def page_of(browser, folder, *packages, is_whole=True):
    path = folder / "audit.html"
    path.write_bytes(render_audit(ContestAudit(HOSTILE, packages, is_whole)))
    return opened(browser, path)


def test_a_package_is_shown_with_its_texts_as_text(browser, tmp_path):
    with page_of(browser, tmp_path, PackageAudit("sum", SMALL)) as page:
        assert page.locator("img, #overview, main script").count() == 0
        expect(page.locator(".mend h4").first).to_contain_text(Topic.SURVIVOR.heading)
        expect(page.locator(".mend li")).to_have_text(f"{WRONG}: {HOSTILE} (new test 1)")
        expect(page.locator(".group")).to_have_text(["sample 1", "secret 2", "new tests 1"])
        expect(page.locator(".worst b")).to_have_text(["1.50 s", "0.25 s"])
        given = HOSTILE.replace("\x1b", r"\x1b")
        texts = [given, "7", "\n1", r"nan \xff", "1\\t2\u00b7\\r\u21b5\n", ""]
        assert page.locator("pre").all_text_contents() == texts

        page.get_by_label("Only tests with a failure").check()
        expect(page.locator("th[scope=row]:visible")).to_have_text(["bad", "new test 1"])
        page.locator(".matrix td.wrong_answer", has_text="W0.50").click()
        told = page.locator(".matrix output")
        expect(told).to_have_text(f"{WRONG} on new test 1: wrong answer after 0.50 s. {FAILS.info}")
        page.keyboard.press("ArrowLeft")
        expect(told).to_have_text(f"{RIGHT} on new test 1: passes after 0.25 s.")


def test_a_contest_has_an_overview_and_a_large_matrix_keeps_its_headers(browser, tmp_path):
    bare = replace(SMALL, tests=(), new_tests=(), remarks=())
    packages = (PackageAudit("sum", bare), PackageAudit("lost", cause=HOSTILE))
    large = PackageAudit("large", large_report())
    with page_of(browser, tmp_path, *packages, large, is_whole=False) as page:
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        expect(page.locator(".stopped")).to_be_visible()
        expect(page.locator("#overview .cause")).to_contain_text(HOSTILE)
        page.locator("#overview a").last.click()
        expect(page.locator("#p3 h2")).to_be_in_viewport()
        last = page.locator("#p3-t60 td").last
        scroll = "(box) => { box.scrollIntoView(); box.scrollTo(1e6, 1e6) }"
        page.locator("#p3 .matrix .scroll").evaluate(scroll)
        for part in (last, page.locator("#p3-t60 th"), page.locator("#p3 th[scope=col]").last):
            expect(part).to_be_in_viewport()
