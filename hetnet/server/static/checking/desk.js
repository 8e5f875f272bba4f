// What labelling and screening share: one record at a time, a note, deciding without waiting, and undo.

import { get } from "../api.js";
import { button, element, empty, field, fill } from "../dom.js";
import { counted } from "../format.js";
import { link, remember } from "../frame/address.js";
import { attempt, say } from "../frame/messages.js";
import { needReviewer } from "../frame/reviewer.js";
import { state, watch } from "../store.js";
import { hand } from "./hand.js";
import { send, sent } from "./outbox.js";
import { refusalsView } from "./refusals.js";
import { checking, draftOf, edit, watchChecking } from "./state.js";

const LATEST = 5;
const LOOK_MS = 10000;

/**
 * Beside what `hand` and `refusalsView` need, a job has `draw(item, before)`, `finished()`,
 * `noteOf(item)`, `wordsOf(entry)` and `update()`, which fetches and shows its progress.
 */
export function desk(job) {
  const records = hand(job);
  const { current } = records;
  const record = element("article", { class: "card record", tabindex: 0, "aria-label": "The record" });
  const notices = element("div", { class: "notices", role: "status" });
  const instead = element("div", { class: "instead" });
  const unsaved = element("p", { class: "tag warn", role: "status", hidden: true });
  const latest = element("section", { class: "latest" });
  const note = element("textarea", { rows: 1, maxlength: 10000, dir: "auto", oninput, onkeydown });
  const refusals = refusalsView(job, {
    open,
    onChange: () => {
      focus();
      refresh();
    },
  });
  let parts;
  let shown;
  let undoing = Promise.resolve();
  let undos = 0;

  const isReady = () => Boolean(current()) && !undos;

  function focus() {
    const place = current() ? record : (instead.querySelector("h2") ?? parts.root.querySelector("h1"));
    place.focus({ preventScroll: true });
  }

  function oninput() {
    edit(current(), { note: note.value });
  }

  function onkeydown(event) {
    if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    focus();
  }

  function open(wanted) {
    if (state.view === job.name) remember({});
    return records.open(wanted);
  }

  /** `write(item)` gives the { path, body, words, draft } of the decision on the record on screen. */
  async function decide(write, event) {
    // The second half of a double click would decide the next record unseen.
    if (!isReady() || event?.detail > 1) return;
    const { iri } = current();
    const reviewer = await needReviewer();
    const item = current();
    if (!reviewer) return;
    if (item?.iri !== iri) return say(`Nothing was decided. This is where you left off, ${reviewer}.`);
    const letter = write(item);
    const body = { reviewer, entity: iri, note: note.value, version: (draftOf(item) ?? item).version, ...letter.body };
    send({
      ...letter,
      body,
      view: job.name,
      name: item.name || item.entity,
      draft: { ...letter.draft, note: note.value },
    });
    edit(item, null);
    remember({});
    records.advance();
    focus();
    update();
  }

  /** Each press goes one step further back, however quick they come. */
  function undo() {
    if (!state.online) return say("Undo needs the server. Try again once it answers.");
    undos++;
    undoing = undoing.then(attempt(takeBack)).finally(() => undos--);
  }

  async function takeBack() {
    const reviewer = await needReviewer();
    if (!reviewer) return;
    await sent();
    const [last] = await get(job.routes.latest, { reviewer, limit: 1, settles: job.settles });
    if (!last) return say("There is nothing to undo.");
    const name = last.name || last.entity;
    send({ path: job.routes.undo, body: { reviewer, number: last.number }, view: job.name, name, words: "Undone" });
    await open({ iri: last.iri, offered: last.offered });
    if (last.note && current()?.iri === last.iri) edit(current(), { note: (note.value = last.note) });
    update();
  }

  let looks = 0;
  let looking;
  /** One look at a time, however quick the decisions. One that fails is not news: a decision reports the cause. */
  async function update() {
    const mine = ++looks;
    await Promise.all([sent(), looking]);
    const { reviewer } = state;
    if (mine !== looks) return;
    const own = reviewer ? get(job.routes.latest, { reviewer, limit: LATEST, settles: job.settles }) : [];
    looking = Promise.allSettled([own, job.update()]);
    const [entries] = await looking;
    if (reviewer === state.reviewer && entries.value) drawLatest(entries.value);
  }

  function drawLatest(entries) {
    const said = JSON.stringify(entries);
    if (latest.dataset.said === said) return;
    latest.dataset.said = said;
    const row = (entry) => {
      const name = element(
        "a",
        { href: link(job.name, { entity: entry.iri }), dir: "auto" },
        entry.name || entry.entity,
      );
      return element("li", {}, name, element("span", { class: "quiet", dir: "auto" }, job.wordsOf(entry)));
    };
    fill(
      latest,
      entries.length && [element("h2", { class: "eyebrow" }, "Your latest"), element("ul", {}, entries.map(row))],
    );
  }

  function draw() {
    const {
      items: [item],
      failure,
      finished,
    } = records.now();
    const [before, hadFocus] = [
      shown,
      parts.root.contains(document.activeElement) || document.activeElement === document.body,
    ];
    const isOther = item?.iri !== before?.iri;
    shown = item;
    parts.work.hidden = !item;
    instead.hidden = Boolean(item);
    for (const control of parts.deciding) control.disabled = !item;
    parts.root.ariaBusy = String(!item && !failure && !finished);
    fill(notices, item && warnings(item));
    if (item) {
      if (isOther) note.value = draftOf(item)?.note ?? job.noteOf(item) ?? "";
      job.draw(item, isOther ? null : before);
    } else {
      fill(record);
      fill(
        instead,
        failure
          ? failed(failure)
          : finished
            ? job.finished()
            : element("p", { class: "quiet" }, "Waiting for the next record…"),
      );
    }
    if (!isOther && item) return;
    for (const scroller of [parts.work, ...parts.work.children]) scroller.scrollTop = 0;
    if (hadFocus && !parts.root.hidden && !document.activeElement.matches("select")) focus();
  }

  function failed(cause) {
    return empty(
      "The record cannot be shown",
      cause,
      button("Try again", records.fill),
      button("Go to the queue", () => open()),
    );
  }

  function warnings(item) {
    const { held_by: holder, newer } = item;
    const show = () => {
      edit(item, null);
      open({ iri: item.iri, offered: item.offered });
    };
    if (newer)
      return element(
        "p",
        { class: "warning" },
        job.standing(newer),
        " ",
        button("Show it as it is now", show, { class: "link" }),
      );
    return holder && holder !== state.reviewer && element("p", { class: "warning" }, `${holder} has this record open.`);
  }

  let counting;
  function drawUnsaved() {
    const { length } = checking().outbox;
    clearTimeout(counting);
    fill(unsaved, `${counted(length, "decision")} not saved yet`);
    // Most are saved within a blink, which is not worth a flash.
    if (length) counting = setTimeout(() => (unsaved.hidden = false), 500);
    else unsaved.hidden = true;
  }

  /** `deciding` are the buttons of the bar, and `summary` stands beside them. */
  function build(root, { head, side, after, beneath, summary, deciding }) {
    const panel = element("div", { class: "card desk-side" }, side, field("Note", note), after, latest);
    const reading = element("div", { class: "desk-text" }, record, beneath);
    const work = element("div", { class: "work" }, reading, panel);
    const buttons = element("div", { class: "buttons" }, button("Undo", undo, { key: "U" }), deciding);
    const bar = element("div", { class: "deciding" }, element("div", { class: "summary" }, unsaved, summary), buttons);
    note.placeholder = "Write a note (W)";
    parts = { root, work, deciding };
    root.classList.add("desk");
    fill(root, head, refusals, notices, work, instead, bar);
    watchChecking(job.name, draw);
    watchChecking("outbox", drawUnsaved);
    watch("reviewer", () => !root.hidden && update());
    setInterval(() => !root.hidden && !document.hidden && state.online && update(), LOOK_MS);
    drawUnsaved();
  }

  function refresh() {
    return Promise.all([records.fill(), update()]);
  }

  async function show(parameters) {
    const iri = parameters.get("entity");
    const [begun, draft] = Object.entries(checking().drafts).at(-1) ?? [];
    update();
    if (iri && iri !== current()?.iri) await records.open({ iri, offered: checking().drafts[iri]?.offered ?? false });
    else if (records.isInUse() && !records.now().failure) await records.fill();
    // After a reload, the record that was being edited comes first.
    else
      await records.open(begun && !records.isInUse() && !job.settles ? { iri: begun, offered: draft.offered } : null);
    if (!parts.root.hidden && document.activeElement.matches("h1, main, body")) focus();
  }

  const keys = [
    { keys: ["w"], label: "Write a note; Enter ends it", run: () => note.focus(), when: isReady },
    { keys: ["u"], label: "Undo; again to go further back", run: undo },
  ];
  return { record, current, isReady, decide, open, focus, build, keys, show, refresh };
}
