// Training: its progress, and the model in use.

import { button, element, fill, heading } from "../dom.js";
import { counted, moment } from "../format.js";
import { train } from "../frame/activity.js";
import { link } from "../frame/address.js";
import { attempt } from "../frame/messages.js";
import { changeProject } from "../frame/project.js";
import { state, watchPart } from "../store.js";
import { noticeView } from "./advice.js";
import { workCard } from "./work.js";

export function create(root) {
  root.classList.add("narrow");
  const progress = workCard(({ ready, training }) => !ready || training.running || training.error || training.cancelled);
  const waiting = element("p", { class: "quiet" }, "You can close this page meanwhile: the work goes on.");
  const mend = element("p", {}, "You can ", element("a", { href: link("job") }, "change the job"), " or ", element("a", { href: link("files") }, "the files"), ".");
  const [facts, warnings] = [element("p", { class: "quiet" }), element("div", { class: "stack" })];
  const start = element("a", { class: "button primary", href: "#" }, "Start checking");
  const again = button("Train again", train);
  const onchange = attempt(() => changeProject("PATCH", "project", { automatic: automatic.checked }));
  const automatic = element("input", { type: "checkbox", onchange });
  const isProject = state.server.serves === "project";
  const model = element(
    "div",
    { class: "card" },
    element("h2", {}, "The model is ready"),
    facts,
    warnings,
    isProject && element("label", { class: "tick" }, automatic, "Train again by itself as decisions come in"),
    element("div", { class: "row" }, start, again),
  );
  fill(root, heading("Training"), progress, waiting, isProject && mend, model);

  watchPart(({ project }) => project, ({ ready, training, work }) => {
    const isNew = ready && model.hidden;
    model.hidden = !ready || work === "screening";
    waiting.hidden = !training.running;
    mend.hidden = training.running || !training.error;
    again.setAttribute("aria-disabled", training.running);
    automatic.checked = training.automatic;
    const unlearned = training.unlearned ? `It has ${counted(training.unlearned, "decision")} still to learn from.` : "It has learned from every decision.";
    fill(facts, training.trained && `Trained on ${moment(training.trained)}. `, unlearned);
    fill(warnings, training.warnings.map(noticeView)).hidden = !training.warnings.length;
    if (isNew && !root.hidden) start.focus();
  });
}
