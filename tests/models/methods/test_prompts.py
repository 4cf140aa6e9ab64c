import pytest

from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import Outcome, Reason
from refute.languages.builds import Role
from refute.models.methods.formatting import show_conversation, show_example
from refute.models.methods.prompts import Prompts
from refute.models.methods.registry import METHODS, AskingMethod
from refute.models.methods.replies import attempt_from_reply
from refute.tasks.sources.starter import starter_rows
from tests.support import LIMITS, RIGHT_PY, WRONG_PY, task

OURS = Prompts.load()


def folder(path, encoding="utf-8", **texts):
    for name, text in texts.items():
        (path / f"{name}.txt").write_bytes(text.encode(encoding))
    return Prompts.load(path)


def digest(prompts, method="few_shot"):
    return prompts.digest_for(METHODS[method])


def shown(method, prompts=OURS, reasoning=False, **changes):
    messages = prompts.opening(METHODS[method], task(**changes), reasoning=reasoning)
    return [message.content for message in messages]


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize("row", OURS.examples, ids=lambda row: row["problem_id"])
def test_the_worked_examples_refute_their_targets(evaluator, row, method):
    example = Task.from_row(row)
    attempt = attempt_from_reply(show_example(row, example, method), method)
    verdict = evaluator.evaluate(example, Attempt.from_json(attempt, method), 0)
    assert verdict.reason is Reason.WRONG_ANSWER


def test_the_sample_conversation_is_true(evaluator, runtime):
    def output(program, given):
        return runtime.run(runtime.build(program, Role.SOLUTION), given, LIMITS).output

    sample = Task.from_row(OURS.sample)
    for turn in OURS.sample["turns"][:-1]:
        given = output(Program(turn["input_print"], "Python 3"), b"")
        assert output(sample.target, given).decode() == turn["output"]
    attempt = attempt_from_reply(show_conversation(OURS.sample, sample), Method.STANDARD)
    assert evaluator.evaluate(sample, Attempt.from_json(attempt), 0).outcome is Outcome.REFUTED


def test_the_examples_are_not_starter_tasks():
    for column in ("problem_id", "title", "statement", "wrong_code"):
        ours = {row[column] for row in (*OURS.examples, OURS.sample)}
        assert len(ours) == 4
        assert ours.isdisjoint(row[column] for row in starter_rows())


@pytest.mark.parametrize("reasoning", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_which_prompts_have_examples(method, reasoning):
    system, _ = shown(method, reasoning=reasoning)
    worked = method == "few_shot" or (method.startswith("randsearch") and not reasoning)
    assert system.count("# Worked example") == 3 * worked
    assert ("# Sample conversation" in system) == (method == "react_demo")
    assert "{{" not in system


def test_a_folder_like_the_originals_is_sent_as_it_is_with_both_programs(tmp_path):
    text = "$$a_{i}$$ {problem} int main() { int a[1][1] = {{n}}; }"
    prompts = folder(
        tmp_path,
        randsearch_oracle_system=text,
        reasoning_randsearch_oracle_system="Think.",
        randsearch_oracle_human="Go.",
    )
    system, human = shown("randsearch_oracle", prompts)
    assert system == text
    assert human.startswith("Go.\n\n## Example Input")
    assert human.endswith(f"```\n{WRONG_PY}\n```\n\n## Correct Code\n```\n{RIGHT_PY}\n```")
    assert shown("randsearch_oracle", prompts, reasoning=True)[0] == "Think."
    assert shown("react", prompts) == shown("react")
    assert digest(prompts) != digest(OURS)
    with pytest.raises(InputError, match=r"few_shot_system\.txt: no such file"):
        shown("few_shot", prompts)


def test_a_new_method_is_one_object_and_changes_no_other_methods_digest(tmp_path, monkeypatch):
    before = digest(folder(tmp_path, few_shot_system="Old."))
    monkeypatch.setitem(METHODS, "toy", AskingMethod("toy", "compare", sees_reference=True))
    prompts = folder(tmp_path, toy_system="Compare with {{reference}}", toy_human="Go.")
    system, human = shown("toy", prompts)
    assert RIGHT_PY in system and WRONG_PY in human
    assert digest(prompts) == before
    assert digest(folder(tmp_path, toy_human="Go on."), "toy") != digest(prompts, "toy")


def test_placeholders_are_filled_once(tmp_path):
    prompts = folder(tmp_path, react_system=r"\{{kept}}", react_human="{{target}}|{{problem}}")
    odd = r"{{target}} {{reference}} {0} \1"
    system, human = shown("react", prompts, statement=odd)
    assert system == "{{kept}}"
    assert odd in human.partition("|")[2]
    assert human.count(WRONG_PY) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\n{{problme}}", "line 2: {{problme}} is no placeholder"),
        ("{{ reference }}", "line 1: {{reference}} would show the reference"),
        ("a\ncafé noir", "line 2: not valid text"),
        ("\n", "empty"),
    ],
)
def test_a_bad_prompt_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"few_shot_system\.txt.*{cause}"):
        folder(tmp_path, "latin-1", few_shot_system=text)


def test_a_folder_without_prompts_is_refused(tmp_path):
    for path, cause in ((tmp_path, "no prompts"), (tmp_path / "absent", "not a folder")):
        with pytest.raises(InputError, match=cause):
            Prompts.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_encodings_and_line_ends_read_the_same(tmp_path, encoding):
    plain = folder(tmp_path, few_shot_system="one\ncafé\n")
    assert digest(folder(tmp_path, encoding, few_shot_system="one\r\ncafé\r\n")) == digest(plain)


def test_a_programs_headers_are_shown():
    _, human = shown("zero_shot", wrong_files=[{"name": "lib.h", "code": "// ```"}])
    assert "### File lib.h\n````\n// ```\n````" in human
