// Checking the model's labels, one record at a time.

import { get } from "../api.js";
import { button, element, empty, fill } from "../dom.js";
import { count } from "../format.js";
import { current, link } from "../frame/address.js";
import { showDialog } from "../frame/dialogs.js";
import { loader } from "../frame/loader.js";
import { attempt, say } from "../frame/messages.js";
import { reasonsView, recordView } from "../results/reasons.js";
import { state } from "../store.js";
import { areSame, choiceView, chosenOf, namesOf } from "./choice.js";
import { desk } from "./desk.js";
import { expectedInWords, lookAtPlan, neededInWords, planView } from "./plan.js";
import { searchView } from "./search.js";
import { checking, draftOf, watchChecking } from "./state.js";

const QUEUES = {
  uncertain: "Least certain first",
  random: "Random sample",
  doubtful: "Doubtful labels in the files",
  skipped: "Skipped",
};
const KEPT_REASONS = 12;
// A key that was on its way when the proposal changed is not meant for the new one.
const GLANCE_MS = 700;

export function create(root) {
  const queue = element(
    "select",
    { "aria-label": "Queue" },
    Object.entries(QUEUES).map(([value, name]) => element("option", { value }, name)),
  );
  const [tally, outlook] = [element("p", { class: "tally" }), element("p", { class: "quiet" })];
  const progress = element("progress", { max: 1, value: 0, "aria-label": "Checked" });
  const why = element("section", { class: "card why", "aria-label": "Reasons" });
  const [summary, remarks] = [element("p", { class: "chosen", dir: "auto" }), element("ul", { class: "remarks" })];
  const loadWhy = loader(why);
  const explained = new Map();
  let model;
  let changed = -Infinity;

  const job = {
    name: "check",
    routes: { hold: "queue/hold", release: "queue/release", undo: "undo", latest: "latest" },
    queue: () => queue.value,
    look: ({ entity }) => get("entity", { entity }),
    standing: ({ decision }) =>
      decision
        ? `${decision.reviewer} has meanwhile decided on “${namesOf(decision.labels)}”.`
        : "It has changed meanwhile, and has no decision now.",
    noteOf: ({ history }) => history.findLast(({ reviewer }) => reviewer === state.reviewer)?.note,
    wordsOf: ({ action, labels }) => (action === "skip" ? "Skipped" : namesOf(labels)),
    update: lookAtPlan,
    complete,
    draw,
    finished,
  };
  const work = desk(job);
  const choice = choiceView((label) => {
    drawSummary();
    if (label && !label.isNew) explain(label.id);
  });
  const search = searchView({
    onPick: (label) => {
      work.focus();
      choice.choose(label, true);
    },
    onLeave: work.focus,
  });
  const accept = button("Accept", attempt(save), { key: "Enter", class: "primary" });
  const skipping = button("Skip", attempt(skip), { key: "S" });

  async function complete(item) {
    const { revision } = state.project;
    if (!model || model.revision !== revision) model = { ...(await get("model")), revision };
    const asked = current().parameters;
    const label = (asked.get("entity") === item.iri && asked.get("class")) || item.labels[0]?.id;
    const key = JSON.stringify([revision, item.iri, label]);
    if (!explained.has(key)) explained.set(key, await reasonsFor(item, label));
    const reasons = explained.get(key);
    for (const old of [...explained.keys()].slice(0, -KEPT_REASONS)) explained.delete(old);
    return { ...item, reasons, multilabel: model.multilabel };
  }

  /** A class that the model has not learned yet has no reasons, so its best class stands in. */
  async function reasonsFor({ iri: entity }, label) {
    try {
      return await get("explain", { entity, label });
    } catch (error) {
      if (error.status !== 400 || !label) throw error;
      return get("explain", { entity });
    }
  }

  function draw(item, before) {
    const isEdited = Boolean(draftOf(item)?.labels);
    const isNews = before && !isEdited && !areSame(before.labels, item.labels);
    if (isNews) {
      changed = performance.now();
      say(`The new model proposes: ${namesOf(item.labels)}`);
    }
    if (!before) search.clear();
    choice.show(item, Boolean(before) && !isNews);
    if (item.reasons !== before?.reasons) {
      loadWhy.cancel();
      fill(why, drawReasons(item, item.reasons));
    }
    const notes = item.history.filter(({ note, reviewer }) => note && reviewer !== state.reviewer);
    fill(
      remarks,
      notes.map(({ reviewer, note }) => element("li", { dir: "auto" }, element("b", {}, reviewer), ": ", note)),
    );
    drawSummary();
  }

  function drawReasons(item, reasons) {
    fill(work.record, recordView(reasons, item.name || item.entity));
    return reasonsView(reasons, { choices: item.suggestions, evidence: item.evidence, onLabel: explain });
  }

  function explain(label) {
    const item = work.current();
    const hadFocus = why.contains(document.activeElement);
    const loading = loadWhy(
      () => reasonsFor(item, label),
      (reasons) => work.current()?.iri === item.iri && drawReasons(item, reasons),
    );
    loading.then((drawn) => drawn && hadFocus && why.querySelector("select")?.focus());
  }

  function drawSummary() {
    const item = work.current();
    fill(summary, item && namesOf(chosenOf(item)));
    accept.firstChild.textContent = !item || areSame(chosenOf(item), item.labels) ? "Accept" : "Save correction";
  }

  function save(event) {
    if (performance.now() - changed < GLANCE_MS) return;
    return work.decide((item) => {
      const labels = chosenOf(item);
      const proposed = item.decision ? null : item.labels.map(({ id }) => id);
      const body = { labels: labels.map(({ id }) => id), proposed, new_classes: labels.some(({ isNew }) => isNew) };
      return { path: "decide", body, words: namesOf(labels), draft: { labels } };
    }, event);
  }

  function skip(event) {
    return work.decide(() => ({ path: "skip", body: {}, words: "Skipped" }), event);
  }

  function finished() {
    drawSummary();
    const { total, remaining, skipped } = checking().plan?.progress ?? {};
    const to = (name) =>
      button(QUEUES[name], () => {
        queue.value = name;
        work.open();
      });
    const download = element("a", { class: "button primary", href: link("download") }, "Download the results");
    if (queue.value === "doubtful")
      return empty(
        "No doubtful label is left",
        "The model agrees with all that you have not checked or skipped.",
        to("uncertain"),
      );
    if (queue.value === "skipped") return empty("None of your skips is waiting", "", to("uncertain"));
    if (total === 0) return empty("There is nothing to check", "Every record came with a label.", to("doubtful"));
    if (remaining === 0)
      return empty("Everything is checked", "Every record has a decision.", download, to("doubtful"));
    return empty(
      "Nothing is left for you",
      "You skipped the rest, or a colleague has it open.",
      skipped && to("skipped"),
      download,
    );
  }

  function drawPlan(plan) {
    if (!plan) return;
    const { total, remaining, skipped, reviewers } = plan.progress;
    const own =
      Object.keys(reviewers).length > 1 && Object.entries(reviewers).map(([name, done]) => `${name} ${count(done)}`);
    fill(
      tally,
      element("b", {}, `${count(total - remaining)} of ${count(total)} checked`),
      own && element("span", { class: "quiet", dir: "auto" }, ` · ${own.join(", ")}`),
    );
    Object.assign(progress, { max: total || 1, value: total - remaining });
    fill(outlook, [expectedInWords(plan), neededInWords(plan)].filter(Boolean).join(" · "));
    queue.lastChild.textContent = skipped ? `Skipped (${count(skipped)})` : "Skipped";
    const panel = root.querySelector(".instead");
    if (checking().check?.finished && panel.textContent !== finished().textContent) {
      const hadFocus = panel.contains(document.activeElement);
      fill(panel, finished());
      if (hadFocus) work.focus();
    }
  }

  let plan;
  async function showPlan() {
    plan ??= planView();
    await showDialog("Target", plan, element("div", { class: "row end" }, element("button", {}, "Close")));
    work.focus();
  }

  queue.onchange = () => work.open();
  const head = element(
    "header",
    { class: "desk-head" },
    element("h1", { class: "unseen", tabindex: -1 }, "Check"),
    element("div", { class: "standing" }, element("div", { class: "spread" }, tally, outlook), progress),
    element("div", { class: "row" }, button("Target", showPlan, { key: "T" }), queue),
  );
  work.build(root, {
    head,
    side: [search.node, choice.node, remarks],
    beneath: why,
    summary,
    deciding: [skipping, accept],
  });
  watchChecking("plan", drawPlan);
  watchChecking("check", drawSummary);
  drawPlan(checking().plan);

  const when = work.isReady;
  const keys = [
    { keys: ["Enter", "a"], label: "Accept, or save the correction", run: () => save(), when },
    { keys: [..."123456789"], label: "Choose a label, or add and remove it", run: choice.press, when },
    { keys: ["0"], label: "No class fits", run: choice.press, when },
    { keys: ["/", "c"], label: "Find or add a class", run: search.focus, when },
    { keys: ["s"], label: "Skip: leave it to others, or for later", run: () => skip(), when },
    ...work.keys,
    { keys: ["t"], label: "The target, and how many more to check", run: showPlan },
  ];
  return { show: work.show, refresh: work.refresh, keys };
}
