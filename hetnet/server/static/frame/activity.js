// Reading and training, as a quiet sign in the status line of every view.

import { button, byId, element, fill } from "../dom.js";
import { counted } from "../format.js";
import { state, watch } from "../store.js";
import { link } from "./address.js";
import { attempt, say } from "./messages.js";
import { changeProject } from "./project.js";

const RENEWED = { labelling: "The new model is in use.", screening: "The records are up to date." };
export const isReading = (project) => project.is_read === false || !project.job;

export const train = attempt(() => changeProject("POST", "train"));
export const cancel = attempt(() => changeProject("POST", "train/cancel"));

export function showShare(progress, { done, total }) {
  if (total) Object.assign(progress, { max: total, value: done ?? 0 });
  else progress.removeAttribute("value");
}

export function startActivity() {
  const progress = element("progress", { "aria-label": "The work in hand" });
  const text = element("a");
  const stop = button("Cancel", cancel, { class: "link" });
  const start = button("Train now", train, { class: "link" });
  fill(byId("activity"), progress, text, stop, start);

  function draw(project, before) {
    const { training, ready, work } = project;
    showShare(progress, training);
    progress.hidden = stop.hidden = !training.running;
    start.hidden = training.running || !training.unlearned;
    text.textContent = summary(project);
    text.href = link(isReading(project) ? "files" : "training");
    text.hidden = !text.textContent;
    text.classList.toggle("failed", Boolean(training.error) && !training.running);
    if (ready && before?.training.trained && project.revision !== before.revision) say(RENEWED[work]);
  }

  draw(state.project);
  watch("project", draw);
}

function summary(project) {
  const { training, ready } = project;
  if (training.running && isReading(project)) return "Reading the files…";
  if (training.running && !ready) return "Training…";
  if (training.running) return training.trained ? "Updating the model…" : "Opening the project…";
  if (training.error) return isReading(project) ? "Reading failed" : "Training failed";
  if (training.unlearned) return `${counted(training.unlearned, "decision")} to learn from`;
  return training.cancelled ? "Cancelled" : "";
}
