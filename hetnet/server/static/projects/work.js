// The reading or training in hand: its stage, or why it stopped.

import { button, element } from "../dom.js";
import { sentence } from "../format.js";
import { cancel, showShare, stageOf, train } from "../frame/activity.js";
import { state, watch } from "../store.js";

/** A card that shows itself while when(project) holds. Its parts stay, so the focus does. */
export function workCard(when) {
  const text = element("p", { role: "status" });
  const progress = element("progress", { "aria-label": "Progress" });
  const action = button("", () => (state.project.training.running ? cancel() : train()));
  const card = element("div", { class: "card work" }, element("div", { class: "spread" }, text, action), progress);

  function draw(project) {
    const { running, error, cancelled } = project.training;
    const stopped = !running && (error || (cancelled && "Cancelled. Nothing was lost."));
    const message = stopped ? sentence(stopped) : stageOf(project.training);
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
