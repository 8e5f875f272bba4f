// The parts of the labelling view.

import { button, element } from "../dom.js";

const QUEUES = { uncertain: "Least certain first", random: "Random sample", doubtful: "Doubtful training labels" };
const quiet = (id) => element("span", { id, class: "quiet" });

export function layout() {
  const queues = Object.entries(QUEUES).map(([value, name]) => element("option", { value }, name));
  const status = element(
    "div",
    { class: "card status" },
    element(
      "div",
      {},
      element("p", {}, element("b", { id: "checked" }), " ", quiet("tally")),
      element("progress", { id: "progress", "aria-labelledby": "checked", value: 0 }),
    ),
    element("p", { class: "expected" }, quiet("measure"), " ", element("b", { id: "expected" }), " ", quiet("interval")),
    element("div", { class: "row" }, element("select", { id: "queue", "aria-label": "Order of the queue" }, queues), button("Train again", null, { id: "train" })),
    element("p", { id: "warnings", class: "warning" }),
  );
  const finished = element(
    "div",
    { id: "finished", class: "card empty", hidden: true },
    element("h1", { tabindex: -1 }),
    element("p", { class: "quiet" }),
    element(
      "div",
      { class: "row" },
      element("a", { class: "button primary", href: "api/download?format=csv", download: "" }, "Download the results"),
      button("Undo", null, { id: "undo-last" }),
      button("Look again", null, { id: "look-again" }),
    ),
  );
  const search = { id: "search", role: "combobox", "aria-expanded": "false", "aria-controls": "matches", autocomplete: "off" };
  const choice = element(
    "div",
    { class: "card choice" },
    element("fieldset", {}, element("legend", {}, element("span", { id: "legend" }), element("span", { id: "certainty", class: "tag" })), element("div", { id: "options" })),
    element(
      "div",
      { class: "search" },
      element("input", { ...search, maxlength: 200, "aria-label": "Search the vocabulary", placeholder: "Search the vocabulary" }),
      element("ul", { id: "matches", role: "listbox", "aria-label": "Classes", hidden: true }),
    ),
    element(
      "div",
      { class: "actions" },
      button("Accept", null, { id: "save", class: "primary", key: "Enter" }),
      button("Skip", null, { id: "skip", key: "S" }),
      button("Undo", null, { id: "undo", key: "U" }),
    ),
  );
  const entity = element("article", { id: "entity", class: "card entity" });
  const why = element("section", { id: "why", class: "card why", "aria-label": "Reasons" });
  return [status, finished, element("div", { id: "workspace", class: "workspace", hidden: true }, entity, choice, why)];
}
