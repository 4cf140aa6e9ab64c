// The scripts are joined into one module. None of them parses markup: data only becomes text nodes.

const MATHML = "http://www.w3.org/1998/Math/MathML";
const byId = (id) => document.getElementById(id);
const words = (name) => name.replaceAll("_", " ");
const index = JSON.parse(byId("index").textContent);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// A statement's node is text, or [tag, attributes, children] from a fixed list of each.
function build(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, children] = node;
  const element = tag[0] === "m" ? document.createElementNS(MATHML, tag) : make(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map(build));
  return element;
}

const chip = (outcome, text) => make("span", { className: `chip ${outcome}` }, text);
