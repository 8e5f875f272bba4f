// The labels on offer for the entity in hand, and which of them are chosen.

import { bar, byId, element, fill } from "../dom.js";
import { percent } from "../format.js";
import { say } from "../frame/messages.js";
import { startSearch } from "./search.js";

const SHOWN = 5;
let multilabel, onChoose, item, options, chosen;

export function startChoice(model, explain) {
  multilabel = model.multilabel;
  onChoose = explain;
  startSearch((label) => {
    if (!options.some(({ id }) => id === label.id)) options.push(scored(label));
    draw();
    choose(label, true);
    byId("save").focus();
  });
}

export function showChoice(found) {
  item = found;
  chosen = new Set(item.labels.map(({ id }) => id));
  const others = item.suggestions.filter(({ id }) => !chosen.has(id));
  const room = Math.max(2, SHOWN - chosen.size);
  options = [...item.labels.map(scored), ...others.slice(0, room)];
  const kind = item.decision ? "Decided" : item.in_training ? "Training" : "Proposed";
  byId("legend").textContent = `${kind} ${multilabel ? "labels" : "label"}`;
  byId("certainty").textContent = item.evidence ? `${percent(item.certainty)} certain` : "no evidence";
  byId("certainty").hidden = kind !== "Proposed";
  byId("search").value = "";
  draw();
}

export const chosenLabels = () => [...chosen];

function scored(label) {
  return item.suggestions.find(({ id }) => id === label.id) ?? label;
}

function draw() {
  const rows = options.map((label, place) => row(label, place < 9 && `${place + 1}`));
  fill(byId("options"), rows, row(null, "0"));
  update();
}

function row(label, key) {
  const input = element("input", {
    type: multilabel ? "checkbox" : "radio",
    name: "label",
    "aria-keyshortcuts": key,
    onchange: () => choose(label, input.checked),
  });
  const hasScore = label?.score !== undefined;
  return element(
    "label",
    { class: "option", title: label?.id },
    input,
    element("span", { dir: "auto" }, label ? label.name : "No class fits"),
    hasScore && element("span", { class: "number quiet" }, percent(label.score)),
    key && element("kbd", { "aria-hidden": "true" }, key),
    hasScore && bar(label.score),
  );
}

function choose(label, wanted) {
  if (!label || !multilabel) chosen.clear();
  if (label && wanted) chosen.add(label.id);
  else if (label) chosen.delete(label.id);
  update();
  if (!byId("options").contains(document.activeElement)) {
    say(label ? `${wanted ? "Chosen" : "Removed"}: ${label.name}` : "Chosen: no class fits");
  }
  if (label && wanted) onChoose(label.id);
}

function update() {
  byId("options").querySelectorAll("input").forEach((input, place) => {
    input.checked = options[place] ? chosen.has(options[place].id) : !chosen.size;
  });
  const same = chosen.size === item.labels.length && item.labels.every(({ id }) => chosen.has(id));
  byId("save").firstChild.textContent = same ? "Accept" : "Save correction";
}
