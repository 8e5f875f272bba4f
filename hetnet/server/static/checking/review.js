// One entity at a time: from the queue, or the one that the address names.

import { get, post, latestOnly } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { count } from "../format.js";
import { attempt, say } from "../frame/messages.js";
import { chosenLabels, showChoice, startChoice } from "./choice.js";
import { layout } from "./layout.js";
import { showStatus, startStatus } from "./progress.js";
import { recordView, reasonsView } from "../results/reasons.js";
import { needReviewer } from "../frame/reviewer.js";
import { state, watch } from "../store.js";

const [latest, latestReasons] = [latestOnly(), latestOnly()];
let item = null;
let busy = false;

export function create(root) {
  fill(root, layout());
  const started = get("model").then((model) => {
    startStatus(model);
    startChoice(model, attempt(explain));
  });
  const actions = { save, skip, undo, "undo-last": undo, "look-again": next };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = oneAtATime(action);
  byId("queue").onchange = attempt(() => next({ focus: false }));
  watch("reviewer", (_, before) => before && attempt(changeReviewer)(before));
  const when = () => item !== null;
  const choose = (key) => byId("options").querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
  const keys = [
    { keys: ["Enter", "a"], label: "Accept, or save your correction", run: () => byId("save").click(), when },
    { keys: [..."0123456789"], label: "Choose a label", run: choose, when },
    { keys: ["/", "c"], label: "Correct from the vocabulary", run: () => byId("search").focus(), when },
    { keys: ["s"], label: "Skip", run: () => byId("skip").click(), when },
    { keys: ["u"], label: "Undo", run: () => byId("undo").click() },
  ];
  return { keys, show: (parameters) => started.then(() => show(parameters)) };
}

async function show(parameters) {
  if (!(await needReviewer())) throw new Error("To review, give your name.");
  if (!parameters.has("entity")) return next();
  showStatus(await get("progress"));
  await present(await get("entity", { entity: parameters.get("entity") }));
}

/** A second key press must not decide an entity that the reviewer has not seen yet. */
function oneAtATime(action) {
  return attempt(async () => {
    if (busy) return;
    busy = true;
    byId("workspace").ariaBusy = "true";
    try {
      await action();
    } finally {
      busy = false;
      byId("workspace").ariaBusy = "false";
    }
  });
}

async function changeReviewer(before) {
  await post("queue/release", { reviewer: before });
  if (state.view === "check") await next();
}

async function save() {
  // A new model may have come into use since these labels were shown.
  const proposed = item.decision ? null : item.labels.map(({ id }) => id);
  const decision = { reviewer: state.reviewer, entity: item.iri, labels: chosenLabels(), proposed };
  const entry = await post("decide", decision);
  const labels = entry.labels.map((label) => label.name).join(", ") || "no class";
  say(entry.action === "accept" ? `Accepted: ${labels}` : `Corrected to: ${labels}`);
  await next();
}

async function skip() {
  await post("skip", { reviewer: state.reviewer, entity: item.iri });
  say("Skipped");
  await next();
}

async function undo() {
  const entry = await post("undo", { reviewer: state.reviewer });
  say(`Undone: ${entry.name || entry.entity}`);
  await next();
}

async function next({ focus = true } = {}) {
  const status = await post("queue/next", { reviewer: state.reviewer, queue: byId("queue").value });
  if (location.hash.startsWith("#check?")) history.replaceState(null, "", "#check");
  if (status.item) await present(status.item, focus);
  else finish(status.progress, focus);
  showStatus(status);
}

async function present(found, focus = true) {
  const label = found.labels[0]?.id;
  await latest(get("explain", { entity: found.iri, label }), (reasons) => {
    item = found;
    byId("finished").hidden = true;
    byId("workspace").hidden = false;
    showChoice(item);
    showReasons(reasons);
    if (focus) byId("entity").querySelector("h1").focus({ preventScroll: true });
    byId("main").scrollTo(0, 0);
  });
}

async function explain(label) {
  const asked = item;
  const show = (reasons) => asked === item && showReasons(reasons);
  await latestReasons(get("explain", { entity: item.iri, label }), show);
}

function showReasons(reasons) {
  const note = item.decision
    ? `decided by ${item.decision.reviewer}`
    : item.in_training && "a training label";
  const tag = note && [" ", element("span", { class: "tag" }, note)];
  const hadFocus = ["entity", "why"].find((id) => byId(id).contains(document.activeElement));
  const eyebrow = element("p", { class: "eyebrow" }, item.entity, tag);
  fill(byId("entity"), eyebrow, recordView(reasons, item.name || item.entity, { heading: "h1" }));
  fill(byId("why"), reasonsView(reasons, { choices: item.suggestions, evidence: item.evidence, onLabel: attempt(explain) }));
  if (hadFocus) byId(hadFocus).querySelector("h1, select")?.focus({ preventScroll: true });
}

function finish({ total, remaining }, focus) {
  item = null;
  const [heading, text] = byId("finished").children;
  if (byId("queue").value === "doubtful") {
    heading.textContent = "No doubtful training label is left";
    text.textContent = "The model agrees with all that you have not checked or skipped.";
  } else if (remaining) {
    heading.textContent = "Nothing is left for you";
    text.textContent = `${count(remaining)} remain: you skipped them, or a colleague has them open.`;
  } else {
    heading.textContent = total ? "Everything is checked" : "There is nothing to review";
    text.textContent = total ? "Every entity has a decision." : "Every entity already has a label.";
  }
  byId("workspace").hidden = true;
  byId("finished").hidden = false;
  if (focus) heading.focus();
}
