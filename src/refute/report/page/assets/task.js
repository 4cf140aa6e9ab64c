// One task: the problem on one side, and its attempts on the other.

const CUT = /\.\.\. \[cut: \d+ characters in all\]$/;
const SIGNS = { refuted: "✓", missed: "✕", unjudged: "?" };

async function unpack(position) {
  const bytes = Uint8Array.from(atob(byId(`detail-${position}`).textContent), (c) => c.charCodeAt());
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

const block = (title, ...content) =>
  make("figure", {}, make("figcaption", {}, title), make("pre", { tabIndex: 0 }, content));

const folded = (title, open, ...content) =>
  make("details", { open }, make("summary", {}, title), content);

function listing([title, language, code], open = true) {
  const lines = code.trimEnd().split("\n").map((line) => make("span", {}, `${line}\n`));
  const heading = [title, make("small", {}, language)];
  return folded(heading, open, make("pre", { className: "code", tabIndex: 0 }, lines));
}

// The checker may forgive an earlier difference, so the token that it names is preferred.
function firstDifference({ expected, actual, info = "" }) {
  const texts = [expected, actual];
  const tokens = texts.map((text) => [...text.replace(CUT, "").matchAll(/[^ \t-\r]+/g)]);
  const differs = (i) => tokens[0][i]?.[0] !== tokens[1][i]?.[0];
  const isCutAt = (i) => texts.some((text, side) => CUT.test(text) && i >= tokens[side].length - 1);
  const named = info.match(/token (\d+)/)?.[1] - 1;
  if (isCutAt(named)) return null;
  const positions = [...Array(Math.max(tokens[0].length, tokens[1].length)).keys()];
  const at = differs(named) ? named : positions.find(differs);
  return at === undefined || isCutAt(at) ? null : tokens.map((side) => side[at]);
}

function marked(text, token) {
  if (!token) return [text, make("mark", { className: "end" }, "end of output")];
  const after = text.slice(token.index + token[0].length);
  return [text.slice(0, token.index), make("mark", {}, token[0]), after];
}

function outputs(attempt) {
  const sides = [["Expected (reference)", attempt.expected], ["Actual (target)", attempt.actual]];
  const known = sides.filter(([, text]) => text !== undefined);
  const compared = known.length === 2 && attempt.reason === "wrong_answer";
  const tokens = compared && firstDifference(attempt);
  const shown = known.map(([title, text], i) => block(title, tokens ? marked(text, tokens[i]) : text));
  const unseen = "The first difference is past the part that was kept, or is in white space.";
  return [
    make("div", { className: "pair outputs" }, shown),
    compared && !tokens && make("p", { className: "caption" }, unseen),
  ];
}

function message([role, content, thoughts]) {
  const title = { assistant: "Model", tool: "Tool" }[role] ?? "Harness";
  const thinking = thoughts && folded("Thoughts", false, make("pre", { tabIndex: 0 }, thoughts));
  return make("div", { className: "message" }, thinking, block(title, content));
}

function attemptView(attempt, run, number) {
  const { messages = [], programs = [], assumptions = [], given } = attempt;
  const facts = [
    `${run}, attempt ${number}`,
    given !== undefined && "input given directly",
    attempt.rounds && `${attempt.rounds} rounds`,
    attempt.output_tokens && `${attempt.output_tokens.toLocaleString("en")} tokens out`,
    attempt.cost && `$${attempt.cost.toFixed(4)}`,
  ];
  const inputTitle = attempt.outcome === "refuted" ? "Counterexample" : "Input";
  return make(
    "div",
    {},
    make("p", { className: "verdict" },
      chip(attempt.outcome, `${attempt.outcome}: ${words(attempt.reason)}`),
      make("small", {}, facts.filter(Boolean).join(" · "))),
    attempt.info && make("p", { className: "info" }, attempt.info),
    assumptions.map((text) => make("p", { className: "caption assumption" }, `Assumed: ${text}`)),
    attempt.input !== undefined && block(inputTitle, attempt.input),
    attempt.input_path && make("p", { className: "caption" }, `Saved whole at ${attempt.input_path}`),
    attempt.dialogue !== undefined && block("Dialogue", attempt.dialogue),
    outputs(attempt),
    given !== undefined && given !== attempt.input && block("Input as given", given),
    programs.map((program) => listing(program)),
    messages.length > 0 && folded(messages.length > 1 ? "Conversation" : "Reply", true, messages.map(message)),
  );
}

function attemptsView(runs, preferredRun, preferredReason) {
  const view = make("div", { id: "attempt" });
  const choices = [];
  const rows = runs.map((attempts, r) => {
    const buttons = attempts.map((attempt, i) => {
      const label = `${index.runs[r]}, attempt ${i + 1}: ${words(attempt.reason)}`;
      const properties = { className: `chip ${attempt.outcome}`, title: label, ariaLabel: label };
      const button = make("button", properties, SIGNS[attempt.outcome]);
      button.onclick = () => {
        for (const choice of choices) choice.button.ariaPressed = choice.button === button;
        view.replaceChildren(attemptView(attempt, index.runs[r], i + 1));
        for (const mark of view.querySelectorAll("mark")) {
          mark.parentNode.scrollTo(mark.offsetLeft - 160, mark.offsetTop - 60);
        }
      };
      const rank = 4 * (r === preferredRun) + 2 * (attempt.reason === preferredReason);
      choices.push({ button, rank: rank + (attempt.outcome === "refuted") });
      return button;
    });
    return buttons.length > 0 && make("div", {}, make("span", {}, index.runs[r]), make("span", {}, buttons));
  });
  const picker = choices.length > 1 && make("div", { className: "picker" }, rows);
  const element = make("section", {}, make("h3", {}, "Attempts"), picker, view);
  return [element, choices.toSorted((a, b) => b.rank - a.rank)[0]?.button];
}

function problemView(task) {
  if (!task) return make("section", {}, make("p", {}, "Pass --tasks to see the statement and the target."));
  return make(
    "section",
    { className: "statement" },
    task.sections.map(([heading, nodes]) => [make("h3", {}, heading || "Statement"), nodes.map(build)]),
    task.examples.map(([input, output]) =>
      make("div", { className: "pair" }, block("Example input", input), block("Example output", output))),
    task.programs.map((program) => listing(program, program[0] === "Target")),
  );
}

let openRow = null;

async function openTask(row, preferredRun, preferredReason) {
  openRow = row;
  const { task, runs } = await unpack(row.position);
  if (openRow !== row) return;
  const about = [row.title && row.id, row.rating && `rated ${row.rating}`, ...row.tags];
  byId("task-title").replaceChildren(row.title || row.id, make("small", {}, about.filter(Boolean).join(" · ")));
  const [attempts, first] = attemptsView(runs, preferredRun, preferredReason);
  byId("task-body").replaceChildren(problemView(task), attempts);
  if (!byId("task").open) byId("task").showModal();
  if (!byId("task").contains(document.activeElement)) byId("close").focus();
  byId("task-body").scrollTo(0, 0);
  first?.onclick();
}
