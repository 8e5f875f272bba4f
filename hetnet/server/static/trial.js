// Try a text, with links if the model uses any.

import { post } from "./api.js";
import { attempt, bar, byId, element, fill, latestOnly, percent, relationName, say } from "./dom.js";
import { passageView, reasonsView } from "./reasons.js";

const latest = latestOnly();

export function start({ relations }) {
  const field = (name) => element("label", {}, relationName(name), element("input", { name }));
  fill(byId("link-fields"), relations.map(field));
  byId("try-links").hidden = !relations.length;
  byId("try-form").onsubmit = attempt(async (event) => {
    event.preventDefault();
    const record = { text: byId("text").value, links: links() };
    await latest(post("classify", { records: [record] }), ({ results: [result], warnings }) => {
      showLabels(result, warnings);
      attempt(explain)(record, result);
    });
  });
}

export function show() {}

function links() {
  const split = (text) => text.split(";").map((name) => name.trim()).filter(Boolean);
  const inputs = [...byId("link-fields").querySelectorAll("input")];
  return Object.fromEntries(inputs.map((input) => [input.name, split(input.value)]));
}

function showLabels({ labels, suggestions, certainty, evidence }, warnings) {
  const rows = suggestions.slice(0, Math.max(6, labels.length)).map(({ name, score, assigned }) =>
    element(
      "li",
      { class: assigned ? "option assigned" : "option" },
      element("span", {}, name, assigned && element("span", { class: "unseen" }, ", assigned")),
      element("span", { class: "number quiet" }, percent(score)),
      bar(score),
    ),
  );
  const tag = element("span", { class: "tag" }, evidence ? `${percent(certainty)} certain` : "no evidence");
  fill(
    byId("try-labels"),
    element("div", { class: "row" }, element("h2", {}, "Suggested labels"), tag),
    element("ul", {}, rows),
    element("p", { class: "warning" }, warnings.join(" ")),
  ).hidden = false;
  say(`Suggested: ${labels.map(({ name }) => name).join(", ") || "no class"}`);
}

function explain(record, result, label) {
  return latest(post("explain", { record, label }), (reasons) => {
    const panel = byId("try-why");
    const hadFocus = panel.contains(document.activeElement);
    const view = reasonsView(reasons, result, attempt((other) => explain(record, result, other)));
    const [heading, ...rest] = [view].flat();
    fill(panel, heading, reasons.passages.map(passageView), rest).hidden = false;
    if (hadFocus) panel.querySelector("select")?.focus();
  });
}
