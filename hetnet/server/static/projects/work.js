// The reading or training in hand: its stage, or why it stopped.

import { button, element } from "../dom.js";
import { sentence } from "../format.js";
import { cancel, isReading, showShare, train } from "../frame/activity.js";
import { state, watch, watchPart } from "../store.js";
import { advice } from "./advice.js";

const TITLES = {
  reading: ["Reading the files", "The files could not be read"],
  labelling: ["Training the model", "Training failed"],
  screening: ["Ranking the records", "The records could not be ranked"],
};

/** For the views in which the number of records can be changed. */
export function restartWarning() {
  const text = "If the number of records changes, the decisions stand, but the count of exclusions that lets you stop starts anew.";
  const note = element("p", { class: "note" }, text);
  watchPart(({ project }) => project.ready && project.work === "screening", (screens) => (note.hidden = !screens));
  return note;
}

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
    const message = stopped ? advice(stopped) : `${sentence(stage ?? "starting")}…`;
    const [doing, failed] = TITLES[isReading(project) ? "reading" : project.work];
    title.textContent = stopped && error ? failed : doing;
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
