// The reading or training in hand: its stage, or why it stopped.

import { button, element } from "../dom.js";
import { sentence } from "../format.js";
import { cancel, isReading, showShare, train } from "../frame/activity.js";
import { state, watch } from "../store.js";

const TITLES = { labelling: "Training the model", screening: "Ranking the records" };

/** A card that shows itself while when(project) holds. Its parts stay, so the focus does. */
export function workCard(when) {
  const title = element("h2");
  const text = element("p", { role: "status" });
  const progress = element("progress", { "aria-label": "Progress" });
  const action = button("", () => (state.project.training.running ? cancel() : train()));
  const card = element("div", { class: "card in-hand" }, element("div", { class: "spread" }, title, action), text, progress);

  function draw(project) {
    const { running, error, cancelled, stage } = project.training;
    const stopped = !running && (error || (cancelled && "Cancelled. Nothing was lost."));
    const message = stopped ? sentence(stopped) : `${sentence(stage ?? "starting")}…`;
    title.textContent = isReading(project) ? "Reading the files" : TITLES[project.work];
    card.hidden = !when(project);
    card.classList.toggle("failed", Boolean(stopped && error));
    if (text.textContent !== message) text.textContent = message;
    action.textContent = running ? "Cancel" : "Start again";
    action.hidden = !running && !stopped;
    progress.hidden = Boolean(stopped);
    showShare(progress, project.training);
  }

  draw(state.project);
  watch("project", draw);
  return card;
}
