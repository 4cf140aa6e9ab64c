// A click or an arrow key chooses a cell of a matrix, and the line below it describes that run.

const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

for (const matrix of document.querySelectorAll(".matrix")) {
  const region = matrix.querySelector(".scroll");
  const solutions = matrix.querySelectorAll("th[scope=col]");
  let chosen = null;

  const choose = (cell) => {
    chosen?.classList.remove("chosen");
    const verdict = matrix.querySelector(`[data-mark="${cell.classList[0]}"]`)?.lastChild.data;
    const seconds = cell.childNodes[1] && `after ${cell.childNodes[1].data} s`;
    const run = `${solutions[cell.cellIndex - 1].title} on ${cell.parentNode.cells[0].title}`;
    const ending = [verdict ?? "not run", seconds].filter(Boolean).join(" ");
    matrix.querySelector("output").textContent = `${run}: ${ending}. ${cell.title}`;
    (chosen = cell).classList.add("chosen");
  };

  region.onclick = ({ target }) => {
    const cell = target.closest("tbody td:not(.unrun)");
    if (cell) choose(cell);
  };

  region.onkeydown = (event) => {
    const isShown = (row) => row.offsetParent && row.querySelector("td:not(.unrun)");
    const rows = [...region.querySelectorAll("tbody tr")].filter(isShown);
    if (!(event.key in STEPS) || !rows.length) return;
    event.preventDefault();
    const [down, right] = STEPS[event.key];
    const at = rows.indexOf(chosen?.parentNode);
    const cell = at < 0 ? rows[0].cells[1] : rows[at + down]?.cells[chosen.cellIndex + right];
    if (cell?.tagName !== "TD") return;
    choose(cell);
    cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
}
