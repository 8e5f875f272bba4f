// The target, and how many more records the planner expects it to take.

import { get, latestOnly, post } from "../api.js";
import { button, element, field, fill, stat, table } from "../dom.js";
import { count, percent } from "../format.js";
import { reworded } from "../projects/advice.js";
import { update } from "../store.js";
import { curve } from "./curve.js";
import { checking, keep, watchChecking } from "./state.js";

const latest = latestOnly();
const measure = ({ multilabel }) => (multilabel ? "micro F1" : "accuracy");
const aim = ({ target }) => `${Number((100 * target).toFixed(2))}%`;

function use(plan) {
  keep({ plan });
  update({ reviewers: Object.keys(plan.progress.reviewers) });
}

export const lookAtPlan = () => latest(get("plan"), use);

export function expectedInWords(plan) {
  if (!plan.progress.total) return "";
  return `Expected ${measure(plan)} ${plan.curve.length ? percent(plan.progress.expected.micro_f1, 1) : "not known yet"}`;
}

export function neededInWords(plan) {
  if (!plan.needed) return "";
  return plan.needed.expected
    ? `about ${count(plan.needed.expected)} more for ${aim(plan)}`
    : `the target of ${aim(plan)} is reached`;
}

/** It shows the plan whenever `lookAtPlan` has fetched one. */
export function planView() {
  const input = element("input", { type: "number", min: 1, max: 100, step: "any", inputmode: "decimal" });
  const entry = field("Target (%)", input);
  const [figures, failure] = [
    element("div", { class: "stack", "aria-live": "polite" }),
    element("p", { class: "warning", role: "alert" }),
  ];

  async function set() {
    if (!input.reportValidity()) return;
    const target = input.value ? input.value / 100 : null;
    await tried(latest(post("target", { target }), use));
  }

  const tried = (pending) =>
    pending.then(
      () => fill(failure),
      (error) => fill(failure, error.message),
    );

  function draw(plan) {
    if (!plan) return;
    if (document.activeElement !== input) input.value = plan.target ? parseFloat(aim(plan)) : "";
    const unknown = element("p", {}, "Check about 30 records, and this says how many more it takes.");
    fill(
      figures,
      plan.curve.length ? forecast(plan) : unknown,
      plan.progress.warnings.map((text) => element("p", { class: "warning" }, reworded(text))),
      team(plan.progress),
    );
  }

  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    set();
  };
  watchChecking("plan", draw);
  draw(checking().plan);
  tried(lookAtPlan());
  return element(
    "div",
    { class: "plan stack" },
    element("div", { class: "row" }, entry, button("Set the target", set, { class: "primary" })),
    failure,
    figures,
  );
}

function forecast(plan) {
  const {
    needed,
    progress: { expected, remaining },
  } = plan;
  const figures = [
    stat(
      percent(expected.micro_f1, 1),
      `${measure(plan)} expected now (${percent(expected.low)} to ${percent(expected.high)})`,
    ),
    needed &&
      stat(count(needed.expected), `more to check for ${aim(plan)} (${count(needed.fewest)} to ${count(needed.most)})`),
  ];
  const rare = needed?.for_class && `So many are needed to find enough of the class ${needed.for_class}. `;
  const how = `Counted over the ${count(remaining)} unchecked records, the least certain first. The ranges hold nine times in ten; checking a random sample makes them surer.`;
  const meaning = "Micro F1 counts both wrong labels and missing ones; 100% means none of either.";
  return [
    element("div", { class: "stats" }, figures),
    plan.multilabel && element("p", { class: "quiet" }, meaning),
    remaining && [chart(plan), element("p", { class: "quiet" }, rare, how)],
  ];
}

function chart(plan) {
  const along = (key) => plan.curve.map((point) => [point.checks, point[key]]);
  const last = plan.curve.at(-1).checks;
  const lines = [
    { kind: "band", points: [...along("low"), ...along("high").reverse()] },
    { kind: "line", points: along("micro_f1") },
    ...(plan.target
      ? [
          {
            kind: "guide",
            points: [
              [0, plan.target],
              [last, plan.target],
            ],
          },
        ]
      : []),
  ];
  const from = Math.floor(20 * Math.min(plan.curve[0].low, plan.target ?? 1, 0.99)) / 20;
  const label = `The expected ${measure(plan)} rises from ${percent(plan.curve[0].micro_f1)} to 100% with ${count(last)} more checks.`;
  return curve({
    label,
    lines,
    x: { from: 0, to: last, format: count, title: "more records checked" },
    y: { from, to: 1, format: percent },
  });
}

function team({ reviewers, accepted, corrected, skipped }) {
  const rows = Object.entries(reviewers).map(([name, done]) => [name, count(done)]);
  const all = `${count(accepted)} accepted, ${count(corrected)} corrected, ${count(skipped)} skipped.`;
  return (
    rows.length && [table(["Reviewer", { name: "Checked", number: true }], rows), element("p", { class: "quiet" }, all)]
  );
}
