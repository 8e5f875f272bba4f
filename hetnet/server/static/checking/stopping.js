// How far a screening is, as the server lets this reviewer see it, and when to stop.

import { get, latestOnly, post } from "../api.js";
import { count, counted } from "../format.js";
import { confirm } from "../frame/dialogs.js";
import { needReviewer } from "../frame/reviewer.js";
import { state, update, watch } from "../store.js";
import { curve } from "./curve.js";
import { checking, keep } from "./state.js";

const latest = latestOnly();
export const share = (number) => `${Number((100 * number).toFixed(2))}%`;

function use(status) {
  keep({ status });
  update({ reviewers: Object.keys(status.reviewers) });
}

export const lookAtStatus = () => latest(get("screening/status", { reviewer: state.reviewer }), use);

/** Change what the whole team shares, under the reviewer's name. Says whether that was done. */
export async function change(route, body = {}) {
  const reviewer = await needReviewer();
  if (reviewer) await latest(post(`screening/${route}`, { reviewer, ...body }), use);
  return Boolean(reviewer);
}

export async function setMode(mode) {
  const help =
    "Everyone will see each other's votes, reasons and notes, and the conflicts. Your name is noted. Do this once all have finished.";
  const isLifting = checking().status.mode === "blind" && mode !== "blind";
  if (isLifting && !(await confirm({ title: "Lift the blind?", help, action: "Lift the blind" }))) return false;
  return change("settings", { mode });
}

/** A heading, and a sentence or two. */
export function stoppingInWords({ own, everyone, stopping, mode, reviewers, topic }) {
  const { passes, needed, since_last: run, restarted, read_by_others: waiting } = stopping;
  const goal = `${share(stopping.recall)} of the relevant records`;
  const whose = mode === "together" || Object.keys(reviewers).length < 2 ? "the" : "your";
  const { conflicts } = everyone ?? own;
  const left = [
    own.maybe && counted(own.maybe, "maybe"),
    conflicts && counted(conflicts, "conflict"),
    waiting && `${counted(waiting, "record")} that only others have read`,
  ].filter(Boolean);
  const reached = own.remaining
    ? `With ${share(stopping.confidence)} confidence, ${whose} reading has found ${goal}.`
    : "Every record is read.";
  if (passes)
    return left.length ? ["Nearly done", `${reached} Still open: ${left.join(", ")}.`] : ["You can stop", reached];
  if (!own.included)
    return [
      "Keep reading",
      topic
        ? "The order follows the topic until you include a record."
        : "The order is random until you include a record, or give a topic under Criteria.",
    ];
  const few = needed > 0.9 * own.remaining ? " With so few included, nearly all must be read." : "";
  const since = restarted ? "the number of records changed, which started this count anew" : "the last included one";
  return [
    "Keep reading",
    `${count(run)} excluded since ${since}. After ${count(needed)} more in a row, ${goal} count as found.${few}`,
  ];
}

/** Included against read, beside what a random order would have found. */
export function recallCurve({ finds, screened }, records, { whole = true } = {}) {
  const steps = finds.flatMap((read, found) => [
    [read - 1, found],
    [read, found + 1],
  ]);
  const [found, to] = [finds.length, whole ? records : Math.max(screened, 10)];
  const lines = [
    {
      kind: "guide",
      points: [
        [0, 0],
        [to, (found * to) / records],
      ],
    },
    { kind: "line", points: [[0, 0], ...steps, [screened, found]] },
  ];
  const label = `The recall curve: ${count(found)} included after ${count(screened)} of ${counted(records, "record")}.`;
  return curve({
    label,
    lines,
    x: { from: 0, to, format: count, title: "records read" },
    y: { from: 0, to: Math.max(found, 1), format: count },
  });
}

// What one reviewer may see is not for the next one.
watch("reviewer", (_, before) => before && keep({ status: undefined, added: [], drafts: {} }));
