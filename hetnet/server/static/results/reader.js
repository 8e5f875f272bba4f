// One record of the list, whole, with its labels and the reasons for them.

import { get } from "../api.js";
import { button, element, fill } from "../dom.js";
import { sentence } from "../format.js";
import { link, remember } from "../frame/address.js";
import { loader } from "../frame/loader.js";
import { attempt, say } from "../frame/messages.js";
import { state } from "../store.js";
import { PAGE, originOf, tagsView } from "./list.js";
import { NO_CLASS, filterOf, isScreening, linkTo, place } from "./place.js";
import { reasonsView, recordView } from "./reasons.js";

export function readerView() {
  const back = element("a", { class: "button" }, "Back to the list");
  const [previous, next] = [button("Previous", attempt(() => step(-1)), { key: "K" }), button("Next", attempt(() => step(1)), { key: "J" })];
  const panel = element("div", { class: "record-page" });
  const bar = element("div", { class: "spread" }, back, element("div", { class: "row" }, previous, next));
  const root = element("div", { class: "stack", hidden: true }, bar, panel);
  const load = loader(panel);
  let open = null;

  async function show(at) {
    const isNew = at.record !== open;
    const hadMenu = panel.querySelector("select") === document.activeElement;
    const page = at.n > PAGE ? Math.ceil(at.n / PAGE) : null;
    back.href = linkTo({ record: null, n: null, explain: null, page });
    previous.hidden = next.hidden = !at.n;
    if (isNew) fill(panel);
    open = at.record;
    if (!(await load(() => read(at), draw))) return;
    if (hadMenu) panel.querySelector("select")?.focus();
    else if (isNew && !bar.contains(document.activeElement)) panel.querySelector("h2").focus({ preventScroll: true });
    if (isNew) root.parentElement.scrollIntoView();
  }

  /** The class to explain is the one asked for, else the one whose list this is, else its first. */
  async function read(at) {
    const record = await get("record", { entity: at.record, reviewer: state.reviewer });
    const label = at.explain ?? (at.class === NO_CLASS ? null : at.class) ?? record.labels[0]?.id;
    return { record, label, reasons: isScreening() ? null : await get("explain", { entity: at.record, label }) };
  }

  function draw({ record, label, reasons }) {
    const href = isScreening() ? link("screen", { entity: record.iri }) : link("check", { entity: record.iri, class: label });
    const decide = element("a", { class: "button", href }, isScreening() ? "Screen this record" : "Check its labels");
    const labels = element("div", {}, tagsView(record.labels), element("p", { class: "quiet" }, originOf(record)));
    const options = { choices: [...record.labels, ...record.suggestions], evidence: record.evidence, onLabel };
    return [
      element("article", { class: "card" }, recordView(reasons ?? record, record.name || record.entity)),
      element(
        "div",
        { class: "stack" },
        element("div", { class: "card" }, element("div", { class: "spread" }, labels, decide), record.remarks.map(remarkView)),
        reasons && element("div", { class: "card" }, reasonsView(reasons, options)),
      ),
    ];
  }

  function onLabel(explain) {
    remember({ ...place(), explain });
    attempt(show)(place());
  }

  /** Stepping replaces the address, so that Back still leads to the list. */
  async function step(by) {
    const [at, address] = [place(), location.hash];
    const n = Number(at.n) + by;
    const [row] = n > 0 ? (await get("records", { ...filterOf(at), offset: n - 1, limit: 1 })).rows : [];
    if (location.hash !== address) return;
    if (!row) return say(`This is the ${by > 0 ? "last" : "first"} record of the list.`);
    location.replace(linkTo({ record: row.iri, n, explain: null }));
  }

  function hide() {
    load.cancel();
    open = null;
  }

  const when = () => !root.hidden && !next.hidden;
  const keys = [
    { keys: ["j"], label: "Next record", run: () => step(1), when },
    { keys: ["k"], label: "Previous record", run: () => step(-1), when },
    { keys: ["Escape"], label: "Back to the list", run: () => back.click(), when: () => !root.hidden },
  ];
  return { root, show, hide, keys };
}

function remarkView({ reviewer, decision, reason, note, time, settles }) {
  const day = time && ` on ${new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" })}`;
  const said = [sentence(decision), reason].filter(Boolean).join(": ");
  return element("p", { class: "remark", dir: "auto" }, element("b", {}, reviewer), settles && " settled it", day, `. ${said}.`, note && element("q", {}, note));
}
