// How far the review is, the quality to expect, and training again.

import { get, post } from "../api.js";
import { byId } from "../dom.js";
import { count, percent } from "../format.js";
import { attempt, complain, say } from "../frame/messages.js";

let training = null;
let timer;

export function startStatus(model) {
  byId("measure").textContent = model.multilabel ? "Expected micro F1" : "Expected accuracy";
  byId("train").onclick = attempt(async () => {
    showTraining(await post("train"));
    say("Training has started. You can go on reviewing.");
  });
}

export function showStatus({ progress, training: now }) {
  const { total, remaining, accepted, corrected, skipped, expected, warnings } = progress;
  const tally = Object.entries({ accepted, corrected, skipped }).filter(([, number]) => number);
  byId("checked").textContent = `${count(total - remaining)} of ${count(total)} checked`;
  byId("tally").textContent = tally.map(([what, number]) => `·\u00a0${count(number)}\u00a0${what}`).join(" ");
  Object.assign(byId("progress"), { max: total || 1, value: total - remaining });
  // With too few labels to tell, the interval is the whole range.
  const known = total && (expected.low > 0 || expected.high < 1);
  byId("expected").textContent = known ? percent(expected.micro_f1, 1) : "–";
  byId("interval").textContent = known && remaining
    ? `(${percent(expected.low)} to ${percent(expected.high)})`
    : "";
  byId("warnings").textContent = warnings.join(" ");
  showTraining(now);
}

function showTraining(now) {
  if (training?.running && now.error) complain(now.error);
  if (training && now.rounds > training.rounds) say("The new model is in use.");
  training = now;
  byId("train").textContent = now.running ? "Training…" : "Train again";
  byId("train").ariaDisabled = String(now.running);
  watch();
}

/** Colleagues decide and train too. A failed look is not news: the next action reports it. */
function watch() {
  clearTimeout(timer);
  const look = () => (document.hidden ? watch() : get("progress").then(showStatus, watch));
  timer = setTimeout(look, training.running ? 500 : 10000);
}
