// The SPARQL box.

import { get, request, latestOnly } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { count } from "../format.js";
import { attempt } from "../frame/messages.js";

const SHOWN = 1000;
const latest = latestOnly();

export function create(root) {
  const form = element(
    "form",
    { id: "sparql-form", class: "card" },
    element("h1", { tabindex: -1 }, "SPARQL"),
    element("label", { for: "query", class: "quiet" }, "Query the graph, the predictions and the decisions."),
    element("div", { id: "examples", class: "chips", role: "group", "aria-label": "Examples" }),
    element("textarea", { id: "query", rows: 9, spellcheck: "false", autocapitalize: "off", wrap: "off" }),
    element("button", { class: "primary" }, "Run"),
    element("span", { id: "query-status", class: "quiet", role: "status" }),
  );
  const answer = { id: "answer", class: "card answer", role: "region", "aria-label": "Answer", tabindex: 0 };
  fill(root, form, element("div", { ...answer, hidden: true }));
  attempt(async () => start(await get("model")))();
}

function start({ examples }) {
  const [form, box] = [byId("sparql-form"), byId("query")];
  const buttons = examples.map(({ title, query }) => {
    const onclick = () => {
      box.value = query;
      form.requestSubmit();
    };
    return element("button", { type: "button", onclick }, title);
  });
  fill(byId("examples"), buttons);
  box.value = examples[0].query;
  box.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  form.onsubmit = attempt(async (event) => {
    event.preventDefault();
    byId("answer").hidden = true;
    byId("query-status").textContent = "Running…";
    try {
      await latest(run(box.value), showAnswer);
    } catch (error) {
      byId("query-status").textContent = "";
      throw error;
    }
  });
}

async function run(query) {
  const headers = { "Content-Type": "application/sparql-query" };
  const response = await request("sparql", { method: "POST", headers, body: query });
  return response.headers.get("Content-Type").includes("json") ? response.json() : response.text();
}

function showAnswer(answer) {
  const rows = answer.results?.bindings;
  const view = rows ? table(answer.head.vars, rows) : element("pre", {}, String(answer.boolean ?? answer));
  fill(byId("answer"), view).hidden = false;
  const cut = rows?.length > SHOWN ? `; the first ${count(SHOWN)} are shown` : "";
  const size = rows && `${count(rows.length)} ${rows.length === 1 ? "row" : "rows"}${cut}`;
  byId("query-status").textContent = size ?? "Done";
}

function table(names, rows) {
  const text = (term) => (term?.type === "triple" ? JSON.stringify(term.value) : term?.value);
  const line = (row) => element("tr", {}, names.map((name) => element("td", {}, text(row[name]))));
  const heads = names.map((name) => element("th", { scope: "col" }, name));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, heads)),
    element("tbody", {}, rows.slice(0, SHOWN).map(line)),
  );
}
