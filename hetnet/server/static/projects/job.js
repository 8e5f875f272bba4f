// Choosing the job.

import { element, fill, heading } from "../dom.js";
import { go, link } from "../frame/address.js";
import { confirm } from "../frame/dialogs.js";
import { oneAtATime } from "../frame/messages.js";
import { changeProject } from "../frame/project.js";
import { state, watchPart } from "../store.js";
import { JOBS } from "./jobs.js";
import { workCard } from "./work.js";

const isScreening = ({ project }) => project.ready && project.work === "screening";

export function create(root) {
  const { job } = state.project;
  const submit = element("button", { class: "primary" });
  const forms = Object.entries(JOBS).map(([kind, { form, title, help }]) => {
    const { view, value } = form(job?.kind === kind ? job : null);
    const input = element("input", { type: "radio", name: "kind", checked: job?.kind === kind, onchange: showChosen });
    const tile = element("label", { class: "card" }, element("b", { class: "tick" }, input, title), element("span", { class: "quiet" }, help));
    return { kind, input, tile, value, panel: element("div", { class: "stack" }, view) };
  });
  const chosen = () => forms.find(({ input }) => input.checked);
  const details = element("div", { class: "card" }, forms.map(({ panel }) => panel), submit);

  const running = element("p", { class: "note" }, "This is the job now. Its settings are under ", element("a", { href: link("criteria") }, "Criteria"), ".");

  function showChosen() {
    for (const { input, panel } of forms) panel.hidden = !input.checked;
    running.hidden = !(chosen()?.kind === "screening" && isScreening(state));
    details.hidden = !chosen() || !running.hidden;
    submit.textContent = JOBS[chosen()?.kind]?.action;
  }

  const save = oneAtATime(async () => {
    const { kind, value } = chosen();
    const wanted = { kind, ...value() };
    if (replaces(wanted) && !(await confirmChange())) return;
    await changeProject("PUT", "job", wanted);
    go("training");
  });

  const legend = element("legend", { class: "unseen" }, "The job");
  const tiles = element("fieldset", {}, legend, element("div", { class: "jobs" }, forms.map(({ tile }) => tile)));
  const form = element("form", { class: "stack", novalidate: true }, tiles, running, details);
  form.onsubmit = (event) => {
    event.preventDefault();
    if (!details.hidden) save();
  };
  watchPart(({ reading }) => !reading, (unread) => (form.hidden = unread));
  watchPart(isScreening, showChosen);
  fill(root, heading("Job", "What should hetnet do with these records?"), workCard(({ is_read: isRead }) => !isRead), form);
}

function replaces(wanted) {
  const { job, ready } = state.project;
  return ready && (job.kind !== wanted.kind || job.field !== wanted.field);
}

function confirmChange() {
  const help = "It changes for everyone in this project. The decisions so far are kept, and return if you choose that job again.";
  return confirm({ title: "Change the job?", help, action: "Change the job" });
}
