// Try a text, with links if the model uses any.

import { get, post, latestOnly } from "../api.js";
import { bar, byId, element, fill } from "../dom.js";
import { percent, relationName } from "../format.js";
import { attempt, say } from "../frame/messages.js";
import { passageView, reasonsView } from "./reasons.js";

const latest = latestOnly();

export function create(root) {
  const form = element(
    "form",
    { id: "try-form", class: "card entity" },
    element("h1", { tabindex: -1 }, "Try a text"),
    element("label", { for: "text", class: "quiet" }, "Paste a title or an abstract. Nothing is stored."),
    element("textarea", { id: "text", rows: 5 }),
    element("details", { id: "try-links" }, element("summary", {}, "Add links"), element("div", { id: "link-fields", class: "link-fields" })),
    element("button", { class: "primary" }, "Suggest labels"),
  );
  const labels = element("div", { id: "try-labels", class: "card choice", hidden: true });
  const why = element("section", { id: "try-why", class: "card why", "aria-label": "Reasons", hidden: true });
  fill(root, form, labels, why).className = "workspace";
  start();
}

function start() {
  const field = (name) => element("label", {}, relationName(name), element("input", { name }));
  attempt(async () => {
    const { relations } = await get("model");
    fill(byId("link-fields"), relations.map(field));
    byId("try-links").hidden = !relations.length;
  })();
  byId("try-form").onsubmit = attempt(async (event) => {
    event.preventDefault();
    const record = { text: byId("text").value, links: links() };
    await latest(post("classify", { records: [record] }), ({ results: [result], warnings }) => {
      showLabels(result, warnings);
      attempt(explain)(record, result);
    });
  });
}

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
