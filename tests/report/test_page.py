import json

import pytest
from playwright.sync_api import expect

from refute.cli import main
from tests.report.browser import launched, opened
from tests.report.files import HOSTILE, made_by, write_lines, write_run, write_tasks
from tests.support import prediction

LINKED = r"$$$\href{http://127.0.0.1:9/}{x} \style{color:red}{y} \text{</math><img src=x>}$$$"
REMOTE = "![a](a.png) [b](javascript:alert(1)) <file:///c> <script>alert(1)</script> <img src=d>"
MARKDOWN = f"""Find the *least* number. {REMOTE}

- Add **once**.
- Or else:

  3. halve $n$

| input |
|--:|
| `a\\|b` |

```
<b>1
```
"""


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    """A report full of hostile text. Any console message or request fails the test."""
    statement = rf"Print $$$\frac{{n}}{{2}} \le 10^5$$$. {HOSTILE} {LINKED}"
    tasks = write_tasks(
        tmp_path,
        sum={"statement": statement, "tags": "['greedy']"},
        max={"title": HOSTILE},
        min={"statement": MARKDOWN},
    )
    header, letters = made_by(HOSTILE, path=tmp_path / "old/preds.json"), ["R.", "..", "RR"]
    letters = dict(zip(("sum", "max", "min"), letters, strict=True))
    entries = [prediction("print('one')", "print('two')", problem_id=name) for name in letters]
    entries[0]["attempts"][0]["input"] = "ignored beside a generator"
    entries[2]["attempts"] = [{"input": HOSTILE}, {"input": "before shrinking"}]
    for entry in entries:
        entry["generated"] = header["predictions"]["generated"]
        for number, attempt in enumerate(entry["attempts"]):
            attempt["attempt"] = 5 + number
    (tmp_path / "preds.json").write_text(json.dumps(entries))
    step = {"settings": "s", "problem_id": "sum", "attempt": 5, "step": 0}
    reply = {"text": f"It overflows. {HOSTILE}", "thoughts": ""}
    write_lines(tmp_path / "preds.json.journal", [step | {"reply": reply}])
    evidence = {"info": "at token 2", "input": HOSTILE, "expected": "YES 7 1", "actual": "yes 8 2"}
    evidence["assumptions"] = [f"Reals match. {HOSTILE}"]
    results = write_run(tmp_path / "results.json", letters, header, **evidence)
    path = tmp_path / "page.html"
    assert main(["report", str(results), "--tasks", str(tasks), "--html", str(path)]) == 0

    with opened(browser, path) as page:
        yield page


def test_filtering_and_opening_a_task_by_keyboard(page):
    names = page.locator("button.open")
    expect(names).to_have_count(3)
    page.keyboard.type("/greedy")
    expect(names).to_have_text(["sum"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    task = page.get_by_role("dialog")
    expect(task.locator("mark")).to_have_text(["7", "8"])
    expect(task.locator("math mfrac")).to_be_visible()
    expect(task.locator(".message")).to_contain_text("It overflows. =1+1 </script><img")
    for text in ("10", "\u2264", "% 2**31", "print('one')", "Assumed: Reals match. =1+1"):
        expect(task).to_contain_text(text)
    assert page.locator("img, dialog [href], dialog [style]").count() == 0
    expect(task).not_to_contain_text("given")
    task.get_by_label("attempt 2").press("Enter")
    expect(task).to_contain_text("print('two')")
    page.keyboard.press("Escape")
    expect(names).to_be_focused()


def test_an_attempt_that_is_an_input_is_shown_once_unless_another_was_judged(page):
    page.get_by_role("button", name="min", exact=True).click()
    task = page.get_by_role("dialog")
    expect(task.locator(".verdict")).to_contain_text("input given directly")
    expect(task).not_to_contain_text("Input as given")
    task.get_by_label("attempt 2").click()
    expect(task).to_contain_text("Input as givenbefore shrinking")


def test_sorting_and_filtering_by_outcome_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.locator("#task-table thead button").last.click()
    expect(page.locator("#task-table .chip")).to_have_text(["2 / 2", "1 / 2", "0 / 2"])
    page.get_by_label("Outcome").select_option("refuted")
    expect(page.locator("button.open")).to_have_text(["min", "sum"])


def test_a_statements_markdown_is_drawn_but_its_links_and_images_stay_text(page):
    page.get_by_role("button", name="min", exact=True).click()
    statement = page.locator(".statement")
    expect(statement.locator("> ul > li")).to_have_count(2)
    expect(statement.locator("li ol[start='3'] > li math")).to_be_visible()
    for tag, text in {"em": "least", "strong": "once", "td code": "a|b", "> pre": "<b>1"}.items():
        expect(statement.locator(tag)).to_have_text(text)
    expect(statement).to_contain_text(REMOTE)
    assert statement.locator("a, img, script, b, [style]").count() == 0
