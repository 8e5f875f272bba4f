// Try a text, with links if the model uses any.

import { get, post } from "../api.js";
import { bar, element, field, fill, heading } from "../dom.js";
import { percent, relationName, sentence } from "../format.js";
import { loader } from "../frame/loader.js";
import { say } from "../frame/messages.js";
import { certaintyInWords, reasonsView, textView } from "./reasons.js";

const LISTED = 6;

export function create(root) {
  const text = element("textarea", { rows: 4, required: true, dir: "auto", onkeydown });
  const links = element("div", { class: "link-fields" });
  const help = element("p", { class: "quiet" }, "Names as they stand in your records, parted by semicolons.");
  const more = element("details", { hidden: true }, element("summary", {}, "Add its links"), help, links);
  const submit = element("button", { class: "primary" }, "Suggest labels");
  const form = element("form", { class: "card", onsubmit }, field("A title or an abstract", text), more, submit);
  const outcome = element("div", { class: "trial" });
  const load = loader(outcome);
  let tried = null;
  fill(root, heading("Try a text", "See what the model makes of a new record. Nothing is stored."), form, outcome);

  function onkeydown({ key, ctrlKey, metaKey }) {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  }

  function onsubmit(event) {
    event.preventDefault();
    const names = ({ value }) => value.split(";").map((name) => name.trim()).filter(Boolean);
    const given = [...links.querySelectorAll("input")].map((input) => [input.name, names(input)]);
    tried = { text: text.value, links: Object.fromEntries(given.filter(([, ends]) => ends.length)) };
    suggest(tried);
  }

  async function suggest(record, label) {
    const ask = () => post("explain", { record, label });
    const drawn = await load(ask, ({ result, warnings, ...reasons }) => {
      const options = { choices: result.suggestions, evidence: result.evidence, onLabel: (id) => suggest(record, id) };
      if (!label) say(`Suggested: ${result.labels.map(({ name }) => name).join(", ") || "no class"}`);
      return [labelsView(result, warnings), element("div", { class: "card" }, textView(reasons), reasonsView(reasons, options))];
    });
    if (drawn && label) outcome.querySelector("select")?.focus();
  }

  /** A new model may have other links; what was typed stays. */
  async function show() {
    const { relations } = await get("model");
    const inputs = new Map([...links.querySelectorAll("input")].map((input) => [input.name, input]));
    const one = (name) => field(sentence(relationName(name)), inputs.get(name) ?? element("input", { name }));
    if (String(relations) !== String([...inputs.keys()])) fill(links, relations.map(one));
    more.hidden = !relations.length;
  }

  return { show, refresh: () => Promise.all([show(), tried && suggest(tried)]) };
}

function labelsView({ labels, suggestions, certainty, evidence }, warnings) {
  const rows = suggestions.slice(0, Math.max(LISTED, labels.length)).map(({ name, score, assigned }) =>
    element(
      "li",
      { class: assigned ? "option assigned" : "option" },
      element("span", { dir: "auto" }, name, assigned && element("span", { class: "unseen" }, ", assigned")),
      element("span", { class: "number" }, percent(score)),
      bar(score),
    ),
  );
  const tag = element("span", { class: "tag" }, evidence ? certaintyInWords(certainty, labels) : "no evidence");
  return element(
    "div",
    { class: "card suggested" },
    element("div", { class: "spread" }, element("h2", {}, "Suggested labels"), tag),
    !labels.length && element("p", {}, "No class scores high enough to be given."),
    element("ul", {}, rows),
    element("p", { class: "warning" }, warnings.join(" ")),
  );
}
