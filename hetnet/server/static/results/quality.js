// The plan of checks, and the quality report.

import { download, request } from "../api.js";
import { lookAtPlan, planView } from "../checking/plan.js";
import { button, element, fill, heading } from "../dom.js";
import { loader } from "../frame/loader.js";
import { attempt } from "../frame/messages.js";
import { state } from "../store.js";
import { isUntested } from "./reasons.js";

export function create(root) {
  const panel = element("div");
  const load = loader(panel);
  const save = button("Save the report", attempt(() => download("report")), { hidden: true });
  let drawn = null;
  const plan = element("div", { class: "card" }, element("h2", {}, "How much is left to check"), planView());
  fill(root, heading("Quality", "How often the model is right, and where it goes wrong.", save), plan, panel);

  /** A frame would show a failure as raw text, so the report is first asked for here. */
  async function showReport() {
    const { revision } = state.project;
    if (drawn && drawn.revision === revision) return;
    save.hidden = !(await load(askForReport, (found) => (found ? frameView() : noReport()))) || !panel.querySelector("iframe");
    drawn = !save.hidden && { revision };
  }

  const show = () => Promise.all([lookAtPlan(), showReport()]);
  return { show, refresh: show };
}

/** That a model of class names has no report yet is no failure. */
async function askForReport() {
  try {
    return await request("report");
  } catch (error) {
    if (error.status !== 400 || !isUntested()) throw error;
  }
}

const noReport = () =>
  element("p", { class: "quiet" }, "A report follows once the model has learned from checked records of two classes or more.");

/** It is as tall as the report, so that only the page scrolls. */
function frameView() {
  const frame = element("iframe", { id: "report", title: "The quality report", src: "report" });
  frame.onload = () => {
    const page = frame.contentDocument.documentElement;
    page.classList.add("framed");
    const fit = () => page.offsetHeight && frame.style.setProperty("--height", `${page.offsetHeight + 4}px`);
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(page);
  };
  return frame;
}
