"use strict";
const form = document.querySelector("form");
const fields = [...form.querySelectorAll("input, select")];
const [which, outline, answer] = ["which", "outline", "answer"].map((id) => document.getElementById(id));

// Derived features, as the model computes them. NaN is a missing value.
const orElse = (position, last) => (position < 0 ? last : position);
const COMPUTE = {
  Fill: (f, [x]) => (isNaN(x) ? f.value : x),
  Band: (f, [x]) => (f.low <= x && x <= f.high ? f.value : x),
  Scale: (f, [x]) => ({ "+": x + f.operand, "*": x * f.operand, "/": x / f.operand })[f.operator],
  Round32: (f, [x]) => Math.fround(x),
  Linear: (f, xs) => xs.reduce((total, x, at) => total + f.weights[at] * x, f.intercept),
  Lookup: (f, [x]) => (isNaN(x) ? f.missing : f.values[x]),
  Truncate: (f, [x]) => (x <= -1 || x >= f.size ? f.size : Math.abs(Math.trunc(x))),
  Bucket: (f, [x]) => (isNaN(x) ? NaN : orElse(f.cuts.findIndex((cut) => x <= cut), f.cuts.length)),
  Cross: (f, xs) => orElse(f.keys.indexOf(xs.reduce((key, x, at) => key + f.strides[at] * x, 0)), f.keys.length),
};

function featureValues() {
  const values = [];
  for (const field of fields) values[field.name] = field.value === "" ? NaN : Number(field.value);
  for (const f of MODEL.features) values[f.number] = COMPUTE[f.kind](f, f.sources.map((source) => values[source]));
  return values;
}

function share(condition, x) {
  if (isNaN(x)) return condition.missing;
  const { above, at_most, codes, negated } = condition;
  return Number((above === null || x > above) && (at_most === null || x <= at_most) && codes.includes(x) !== negated);
}

// The share of the row that reaches each node on its way. A Map also visits what is added to it in the loop.
function follow(nodes, values) {
  const reached = new Map([[nodes[0], 1]]);
  for (const [node, part] of reached) {
    for (const child of node.children.map((at) => nodes[at])) {
      const taken = child.conditions.reduce((all, one) => all * share(one, values[one.feature]), part);
      if (taken) reached.set(child, taken);
    }
  }
  return reached;
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function painted(made, background, flexGrow = "") {
  Object.assign(made.style, { background, flexGrow });
  return made;
}

const isCutOff = (node) => !node.children.length && node.leaves > 1;
const leftOut = (node) => `${node.leaves.toLocaleString("en")} leaves below are not on this page`;

function outlineRow(node, isRoot) {
  const [test, ...extras] = isRoot ? ["All rows"] : node.text;
  const asides = extras.map((extra) => ` or ${extra}`).join("") + (isCutOff(node) ? ` (${leftOut(node)})` : "");
  const row = element(
    node.children.length ? "summary" : "div",
    "row",
    element("span", "test", test, element("small", "", asides)),
    painted(element("span", "chip", node.outcome), node.fill),
    element("span", "figure purity", node.purity),
    element("span", "shares", ...node.bar.map(([colour, part]) => painted(element("i", ""), colour, part))),
    element("span", "figure", node.support),
  );
  row.dataset.node = node.index;
  row.title = `${node.leaves > 1 ? "Node" : "Leaf"} ${node.id}`;
  return row;
}

function showTree() {
  const nodes = MODEL.trees[which.selectedIndex];
  for (const part of document.querySelectorAll("[data-tree]")) part.hidden = part.dataset.tree != which.selectedIndex;
  const items = nodes.map((node, at) => element(node.children.length ? "details" : "div", "", outlineRow(node, !at)));
  nodes.forEach((node, at) => {
    items[at].append(...node.children.map((child) => items[child]));
    items[at].open = nodes.length < 40 || node.children[0] < 14;
  });
  outline.replaceChildren(items[0]);
  showPath();
}

function ending(node, part) {
  const tree = which.hidden ? "" : ` of tree ${which.selectedIndex}`;
  const facts = [
    part < 1 && `${(100 * part).toPrecision(2)}% of the row`,
    node.sureness,
    node.support,
    isCutOff(node) && leftOut(node),
  ];
  const place = isCutOff(node) ? `Node ${node.id}${tree} averages` : `Leaf ${node.id}${tree} ${MODEL.verb}`;
  const made = element("p", "", `${place} `, element("b", "", node.outcome), facts.filter(Boolean).join(" · "));
  made.dataset.id = node.id;
  return painted(made, node.fill);
}

function showPath() {
  for (const marked of document.querySelectorAll(".on-path")) marked.classList.remove("on-path");
  answer.replaceChildren();
  if (fields.every((field) => field.value === "" && !field.validity.badInput)) return;
  const wrong = fields.find((field) => !field.validity.valid);
  if (wrong) {
    const need = wrong.validity.badInput ? "must be a number" : "needs a value: this model takes no missing one there";
    return answer.append(element("p", "", `${wrong.previousElementSibling.textContent} ${need}.`));
  }
  const shown = `[data-tree="${which.selectedIndex}"]`;
  const reached = [...follow(MODEL.trees[which.selectedIndex], featureValues())];
  for (const [node, part] of reached.sort(([, one], [, other]) => other - one)) {
    const rule = node.leaves > 1 ? "" : `, ${shown} [data-leaf="${node.id}"]`;
    for (const mark of document.querySelectorAll(`[data-node="${node.index}"]${rule}`)) mark.classList.add("on-path");
    if (!node.children.length) answer.append(ending(node, part));
  }
  for (const row of outline.querySelectorAll("summary.on-path")) row.parentElement.open = true;
}

function openAll(open) {
  for (const details of outline.querySelectorAll("details")) details.open = open;
}

form.addEventListener("input", showPath);
form.addEventListener("reset", () => setTimeout(showPath));
form.addEventListener("submit", (event) => event.preventDefault());
which.addEventListener("change", showTree);
document.getElementById("expand").addEventListener("click", () => openAll(true));
document.getElementById("collapse").addEventListener("click", () => openAll(false));
showTree();
