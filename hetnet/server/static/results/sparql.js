// The SPARQL box: the start of an answer to look at, and all of it to save.

import { download, get, post } from "../api.js";
import { button, element, field, fill, heading, table } from "../dom.js";
import { count, counted } from "../format.js";
import { loader } from "../frame/loader.js";
import { oneAtATime, say } from "../frame/messages.js";

const FORMATS = { table: { csv: "CSV", xlsx: "Excel", json: "JSON" }, graph: { ttl: "Turtle" } };

export function create(root) {
  const box = element("textarea", { id: "query", rows: 12, required: true, spellcheck: "false", wrap: "off", onkeydown });
  const examples = element("div", { class: "chips", role: "group", "aria-label": "Examples" });
  const run = element("button", { class: "primary" }, "Run", element("kbd", { "aria-hidden": "true" }, "Ctrl+Enter"));
  const form = element("form", { class: "card", onsubmit }, examples, field("Query", box), run);
  const answer = element("div", { class: "answer stack" });
  const load = loader(answer);
  fill(root, heading("SPARQL", "Query the records, their links and the results as they are now."), form, answer);

  function onkeydown({ key, ctrlKey, metaKey }) {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  }

  function onsubmit(event) {
    event.preventDefault();
    const query = box.value;
    fill(answer, element("p", { class: "quiet" }, "Running… The first query on many records takes a while."));
    load(() => post("query", { query }), (found) => answerView(found, query));
  }

  /** An example takes the place of what was typed, which then has a button of its own. */
  let offered = [];
  let own = null;
  function use(query) {
    if (box.value.trim() && !offered.some((example) => example.query === box.value)) own = box.value;
    box.value = query;
    mine.hidden = !own;
    form.requestSubmit();
  }
  const mine = button("Your own query", () => use(own), { hidden: true });

  async function show() {
    if (offered.length) return;
    offered = (await get("model")).examples;
    fill(examples, offered.map(({ title, query }) => button(title, () => use(query))), mine);
    box.value ||= offered[0].query;
  }

  return { show, refresh: show };
}

/** The buttons save the query that was run, whatever the box holds by then. */
function answerView({ kind, columns, rows, more }, query) {
  const size = more ? `The first ${count(rows.length)} rows. Save the answer to get them all.` : counted(rows.length, "row");
  const save = oneAtATime(async (format) => {
    say("Preparing the whole answer…");
    const body = JSON.stringify({ query, format });
    await download("api/query/download", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    say("The whole answer is saved.");
  });
  const buttons = Object.entries(FORMATS[kind]).map(([format, name]) => button(`Save as ${name}`, () => save(format)));
  const frame = { class: "scroller", tabindex: 0, role: "region", "aria-label": "The answer" };
  say(size);
  return element(
    "div",
    { class: "card" },
    element("div", { class: "spread" }, element("p", {}, size), element("div", { class: "row" }, buttons)),
    rows.length && columns.length && element("div", frame, table(columns, rows)),
  );
}
