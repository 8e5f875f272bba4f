// The labels on offer for the record on screen, and which of them are ticked.

import { bar, element, fill } from "../dom.js";
import { percent } from "../format.js";
import { say } from "../frame/messages.js";
import { certaintyInWords } from "../results/reasons.js";
import { draftOf, edit } from "./state.js";

const SHOWN = 5;
const NONE = "No class fits";

export const namesOf = (labels) => labels.map(({ name }) => name).join("; ") || NONE;
export const chosenOf = (item) => draftOf(item)?.labels ?? item.labels;
export const areSame = (one, other) => one.length === other.length && one.every((label) => has(other, label));
const has = (labels, { id }) => labels.some((label) => label.id === id);

/** `onChange(label)` follows each change, with the label if it was ticked. */
export function choiceView(onChange) {
  const legend = element("legend");
  const list = element("div", { class: "options" });
  let item;
  let options = [];

  /** With `keepOrder`, the keys stay with the labels that the reviewer has been looking at. */
  function show(found, keepOrder) {
    item = found;
    const known = [...item.labels, ...chosenOf(item)];
    const others = item.suggestions.filter((label) => !has(known, label));
    const wanted = [...(keepOrder ? options : []), ...known];
    if (!keepOrder) wanted.push(...others.slice(0, Math.max(2, SHOWN - item.labels.length)));
    options = wanted.filter((label, place) => !has(wanted.slice(0, place), label));
    const certainty = item.evidence ? certaintyInWords(item.certainty, item.labels) : "no evidence";
    const isProposed = !item.decision && !item.in_training;
    const kind = item.decision
      ? `Decided by ${item.decision.reviewer}`
      : isProposed
        ? "Proposed"
        : "As it came in the files";
    fill(
      legend,
      element("span", { dir: "auto" }, kind),
      isProposed && element("span", { class: "tag plain" }, certainty),
    );
    draw();
  }

  function draw() {
    const place = [...list.querySelectorAll("input")].indexOf(document.activeElement);
    fill(
      list,
      options.map((label, at) => row(label, at < 9 && `${at + 1}`)),
      row(null, "0"),
    );
    list.querySelectorAll("input")[place]?.focus();
  }

  function row(label, key) {
    const chosen = chosenOf(item);
    const input = element("input", {
      type: item.multilabel ? "checkbox" : "radio",
      name: "label",
      checked: label ? has(chosen, label) : !chosen.length,
      "aria-keyshortcuts": key,
      onchange: () => choose(label, input.checked),
    });
    const score = item.suggestions.find(({ id }) => id === label?.id)?.score;
    return element(
      "label",
      { class: "option", title: label?.id },
      input,
      element(
        "span",
        { dir: "auto" },
        label?.name ?? NONE,
        label?.isNew && [" ", element("span", { class: "tag" }, "new")],
      ),
      score !== undefined && element("span", { class: "number quiet" }, percent(score)),
      key && element("kbd", { "aria-hidden": "true" }, key),
      score !== undefined && bar(score),
    );
  }

  function choose(label, wanted) {
    const others = label && item.multilabel ? chosenOf(item).filter(({ id }) => id !== label.id) : [];
    edit(item, { labels: label && wanted ? [...others, label] : others });
    if (label && !has(options, label)) options.push(label);
    draw();
    if (!list.contains(document.activeElement))
      say(`${wanted || !label ? "Chosen" : "Removed"}: ${label?.name ?? NONE}`);
    onChange(wanted ? label : null);
  }

  function press(key) {
    const label = key === "0" ? null : options[key - 1];
    if (label !== undefined) choose(label, !label || !item.multilabel || !has(chosenOf(item), label));
  }

  return { node: element("fieldset", { class: "choice" }, legend, list), show, choose, press };
}
