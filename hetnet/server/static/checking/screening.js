// Screening titles and abstracts, and settling the conflicts, which is the same work on other records.

import { post } from "../api.js";
import { button, element, empty, fill } from "../dom.js";
import { count } from "../format.js";
import { link } from "../frame/address.js";
import { ask } from "../frame/dialogs.js";
import { attempt } from "../frame/messages.js";
import { askReviewer } from "../frame/reviewer.js";
import { state } from "../store.js";
import { desk } from "./desk.js";
import { paperView, voteInWords, votesView } from "./paper.js";
import { checking, keep, watchChecking } from "./state.js";
import { lookAtStatus, recallCurve, stoppingInWords } from "./stopping.js";

const ROUTES = {
  hold: "screening/hold",
  release: "screening/release",
  undo: "screening/undo",
  latest: "screening/latest",
};

export function create(root) {
  const queue = element(
    "select",
    { "aria-label": "Queue" },
    element("option", { value: "likeliest" }, "Likeliest first"),
    element("option", { value: "maybes" }, "Maybes"),
  );
  const [tally, outlook] = [element("p", { class: "tally" }), element("p", { class: "quiet" })];
  const progress = element("progress", { max: 1, value: 0, "aria-label": "Read" });
  const stop = element("section", { class: "stop stack", "aria-label": "When to stop" });
  const news = element("p", { class: "note", role: "status" });
  const readers = element("span", { dir: "auto" });
  const naming = button("give that name", attempt(async () => (await askReviewer(), work.focus())), { class: "link" });
  const returning = element("p", { class: "note", hidden: true }, readers, " If any are yours, ", naming, " to go on where you left off.");
  const toProgress = () => element("a", { class: "button primary", href: link("progress") }, "See the progress");

  function finished() {
    if (queue.value === "maybes")
      return empty(
        "No maybe is left",
        "",
        button("Likeliest first", () => {
          queue.value = "likeliest";
          work.open();
        }),
      );
    return empty(
      "Nothing is left for you to read",
      "Next are the conflicts, if there are any, the PRISMA diagram and the downloads.",
      toProgress(),
    );
  }

  function draw(status) {
    const names = Object.keys(status?.reviewers ?? {});
    returning.hidden = !names.length || names.includes(state.reviewer) || status.mode === "together";
    fill(readers, `There are decisions by ${names.join(", ")}.`);
    if (!status) return [tally, outlook, stop, news].forEach((part) => fill(part));
    const { own, records, reviewers, stopping, mode } = status;
    const others = Object.entries(reviewers)
      .filter(([name]) => name !== state.reviewer)
      .map(([name, read]) => `${name} ${count(read)}`);
    fill(
      tally,
      element("b", {}, `${count(own.screened)} of ${count(records)} read`),
      others.length && element("span", { class: "quiet", dir: "auto" }, ` · ${others.join(", ")}`),
    );
    fill(
      outlook,
      `${count(own.included)} included · ${count(own.excluded)} excluded`,
      mode === "blind" && others.length && " · blind",
    );
    Object.assign(progress, { max: records, value: own.screened });
    queue.lastChild.textContent = own.maybe ? `Maybes (${count(own.maybe)})` : "Maybes";
    const [title, text] = stoppingInWords(status);
    fill(
      stop,
      own.included && recallCurve(own, records, { whole: false }),
      element("p", { class: "quiet" }, element("b", {}, `${title}. `), text),
    );
    const said = stopping.passes && own.remaining ? `${title}. ${text}` : "";
    if (news.textContent !== said) fill(news, said);
  }

  const head = element(
    "header",
    { class: "desk-head" },
    element("h1", { class: "unseen", tabindex: -1 }, "Screen"),
    element("div", { class: "standing" }, element("div", { class: "spread" }, tally, outlook), progress),
    queue,
  );
  const work = votingDesk(
    root,
    { name: "screen", queue: () => queue.value, update: lookAtStatus, finished },
    { head: [head, returning, news], side: stop },
  );
  queue.onchange = () => work.open();
  watchChecking("status", draw);
  draw(checking().status);
  return work;
}

/** A desk with the buttons, keys and reasons of screening. If the job `settles`, there is no maybe. */
export function votingDesk(root, job, { head, side }) {
  const settles = Boolean(job.settles);
  const [votes, reasons] = [element("ul", { class: "remarks" }), element("div", { class: "exclusions" })];
  const summary = element("p", { class: "chosen", dir: "auto" });
  const isOwn = (vote) => vote.reviewer === state.reviewer && vote.settles === settles;
  const work = desk({
    ...job,
    settles,
    routes: ROUTES,
    complete: (item) => item,
    look: async ({ reviewer, entity }) =>
      (await post(ROUTES.hold, { reviewer, keep: [entity], queue: settles ? "conflicts" : "maybes" }))[0],
    standing: (item) =>
      item.votes.length
        ? `Meanwhile: ${item.votes.map((vote) => `${vote.reviewer}, “${voteInWords(vote)}”`).join("; ")}.`
        : "Its vote has meanwhile been taken back.",
    noteOf: (item) => item.votes.findLast(isOwn)?.note,
    wordsOf: voteInWords,
    draw,
  });

  let drawn;
  function draw() {
    const [item, { words_for, words_against } = {}] = [work.current(), checking().status];
    // Drawing again would drop the reader's selection.
    const wanted = JSON.stringify([item?.iri, words_for, words_against]);
    if (item && (wanted !== drawn || !work.record.firstChild))
      fill(work.record, paperView(item, { words_for, words_against }));
    drawn = wanted;
    fill(votes, item && votesView(item.votes));
    const own = item?.votes.findLast(isOwn);
    fill(summary, own && `Your decision: ${voteInWords(own)}`);
  }

  const known = () => [...new Set([...(checking().status?.reasons ?? []), ...(checking().added ?? [])])];

  function drawReasons() {
    const wanted = JSON.stringify(known());
    if (reasons.dataset.drawn === wanted) return;
    reasons.dataset.drawn = wanted;
    const one = (reason, place) =>
      button(element("span", { dir: "auto" }, reason), press("exclude", reason), { key: place < 9 && `${place + 1}` });
    fill(
      reasons,
      element("h2", { class: "eyebrow" }, "Exclude, because of"),
      known().map(one),
      button("Another reason…", attempt(askReason), { key: "R", class: "other" }),
    );
  }

  async function askReason() {
    const { iri } = work.current();
    const help = "It gets a key of its own, and a line in the PRISMA diagram.";
    const typed = await ask({ title: "Exclude with a reason", label: "Reason", help, length: 200, action: "Exclude" });
    if (!typed || work.current()?.iri !== iri) return work.focus();
    const plain = typed.split(/\s+/).join(" ");
    const reason = known().find((other) => other.toLowerCase() === plain.toLowerCase()) ?? plain;
    keep({ added: [...(checking().added ?? []), reason] });
    return vote("exclude", reason);
  }

  function vote(decision, reason = "", event = undefined) {
    const letter = ({ offered }) => ({
      path: "screening/decide",
      body: { decision, reason, settles, offered },
      words: voteInWords({ decision, reason }),
    });
    return work.decide(letter, event);
  }

  const press = (decision, reason) => attempt((event) => vote(decision, reason, event));
  const deciding = [
    button("Exclude", press("exclude"), { key: "N", class: "danger" }),
    ...(settles ? [] : [button("Maybe", press("maybe"), { key: "M" })]),
    button("Include", press("include"), { key: "Y", class: "primary" }),
  ];
  work.build(root, { head, side: [votes, reasons], after: side, summary, deciding });
  root.classList.add("voting");
  for (const key of ["status", job.name]) watchChecking(key, draw);
  for (const key of ["status", "added"]) watchChecking(key, drawReasons);
  drawReasons();

  const when = work.isReady;
  const keys = [
    { keys: ["y", "i", "ArrowRight"], label: "Include", run: () => vote("include"), when },
    { keys: ["n", "e", "ArrowLeft"], label: "Exclude", run: () => vote("exclude"), when },
    ...(settles ? [] : [{ keys: ["m"], label: "Maybe: it comes again at the end", run: () => vote("maybe"), when }]),
    {
      keys: [..."123456789"],
      label: "Exclude with that reason",
      run: (key) => known()[key - 1] && vote("exclude", known()[key - 1]),
      when,
    },
    { keys: ["r"], label: "Exclude with another reason", run: askReason, when },
    ...work.keys,
  ];
  return { ...work, keys };
}
