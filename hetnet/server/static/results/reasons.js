// A record with its telling words marked, and the reasons for its score in plain words.

import { bar, element, field } from "../dom.js";
import { count, percent, relationName, sentence } from "../format.js";
import { state } from "../store.js";
import { NO_CLASS } from "./place.js";

const side = (amount) => (amount < 0 ? "against" : "for");
const strength = (weight) => (weight > 0.6 ? "strong" : weight > 0.2 ? "moderate" : "slight");
const textOf = ({ pieces }) => pieces.map(({ text }) => text).join("");
const plain = (name) => (name === NO_CLASS ? "No class fits" : name);
const quoted = (name) => `“${plain(name)}”`;
export const rough = (share) => (share < 0.01 ? "under 1%" : percent(share));
export const isUntested = () => state.project.training.untested;
/** A figure that no labels have tested would pass for a promise. */
export const certaintyInWords = (share, labels) =>
  isUntested() ? "untested guess" : `${rough(share)} certain${labels.length > 1 ? ` of all ${labels.length}` : ""}`;

/** The title, the whole text, the key to its shading, and the facts. */
export function recordView(answer, name, { heading = "h2" } = {}) {
  const { passages, facts } = answer;
  const isTitle = passages.length > 0 && textOf(passages[0]).split(/\s+/).join(" ").trim() === name;
  const rows = facts.map(({ name, values, more }) => [
    element("dt", {}, relationName(name)),
    element("dd", { dir: "auto" }, values.join(" · "), more && ` and ${count(more)} more`),
  ]);
  return [
    element(heading, { tabindex: -1, dir: "auto", class: "record-title" }, isTitle ? marked(passages[0]) : name),
    textView(answer, isTitle ? 1 : 0),
    rows.length && element("dl", { class: "facts" }, rows),
  ];
}

/** The passages from the one at `first` on, and the key if any word is marked. */
export function textView({ passages, explanation }, first = 0) {
  const sides = new Set(passages.flatMap(({ pieces }) => pieces.map(({ weight }) => weight && side(weight))));
  const sample = (kind, text) => element("mark", { class: kind, "--size": 0.6 }, text);
  const name = explanation && quoted(explanation.label_name);
  const key = [
    sides.has("for") && [sample("for", "Shaded"), ` words speak for ${name}; the stronger the colour, the more. `],
    sides.has("against") && [sample("against", "Dashed"), ` words speak against ${sides.has("for") ? "it" : name}.`],
  ].filter(Boolean);
  return [
    passages.slice(first).map((passage) => element("p", { class: "passage", dir: "auto" }, marked(passage))),
    key.length && element("p", { class: "shading-key quiet" }, key),
  ];
}

function marked({ pieces }) {
  const mark = ({ text, weight }) => element("mark", { class: side(weight), "--size": Math.abs(weight) }, text);
  return pieces.map((piece) => (piece.weight ? mark(piece) : piece.text));
}

/** `choices` are other classes to ask about; `evidence` is false if the model had nothing to go by. */
export function reasonsView(answer, { choices = [], onLabel, evidence = true } = {}) {
  const { explanation, supporting, opposing, note } = answer;
  const title = explanation ? `Why ${quoted(explanation.label_name)}?` : "Why?";
  const menu = onLabel && classMenu(explanation, choices, onLabel);
  return element(
    "div",
    { class: "reasons stack" },
    element("div", { class: "spread" }, element("h2", { dir: "auto" }, title), menu),
    explanation ? element("p", {}, summary(answer)) : element("p", { class: "quiet" }, note),
    !evidence && element("p", { class: "warning" }, "The model knows none of its words or links, so this is a guess."),
    explanation && element("div", { class: "sides" }, points("For", supporting), points("Against", opposing)),
  );
}

function classMenu(explanation, choices, onLabel) {
  const names = new Map(choices.map(({ id, name }) => [id, name]));
  if (explanation) names.set(explanation.label, explanation.label_name);
  else if (names.size) names.set("", "Choose a class");
  const shown = explanation?.label ?? "";
  const options = [...names].map(([id, name]) => element("option", { value: id, selected: id === shown }, plain(name)));
  const menu = element("select", { onchange: () => menu.value && onLabel(menu.value) }, options);
  return names.size > 1 && field("Class to explain", menu);
}

function summary({ explanation: { score }, base_rate: { members, total }, in_training: known }) {
  const chance = element("b", {}, rough(score));
  const base = members
    ? `Among the labelled records, ${count(members)} of ${count(total)} (${rough(members / total)}) have it.`
    : "No labelled record has it yet.";
  const seen = known && " The model learned from this record, so it knew the answer.";
  const caution = isUntested() && " The score is untested: it compares the classes, and can be high though none fits.";
  return ["The model gives this class ", chance, `. ${base}`, seen, caution];
}

function points(title, found) {
  const list = found.length ? element("ul", {}, found.map(point)) : element("p", { class: "quiet" }, "Nothing to speak of.");
  return element("div", { class: `evidence ${title.toLowerCase()}` }, element("h3", {}, title), list);
}

function point({ title, weight, words, neighbours }) {
  const size = element("span", { class: "quiet" }, strength(Math.abs(weight)));
  return element(
    "li",
    {},
    element("div", { class: "point" }, element("b", {}, sentence(title)), size),
    bar(weight),
    words.length && element("p", { dir: "auto" }, words.join(", ")),
    neighbours.length && element("ul", { class: "instances" }, neighbours.map(example)),
  );
}

function example({ name, labels }) {
  const classes = labels.slice(0, 2).map(plain).join("; ") + (labels.length > 2 ? "; …" : "");
  const known = labels.length && element("span", { class: "quiet" }, ` labelled ${classes}`);
  return element("li", { dir: "auto" }, element("span", { title: name }, name), known);
}
