// Starts the page. Each folder lists its views; docs/architecture.md says what a view is.

import { Failure, untilAnswered } from "./api.js";
import { views as checking } from "./checking/views.js";
import { button, byId, element, fill, heading } from "./dom.js";
import { startActivity } from "./frame/activity.js";
import { startKeys } from "./frame/keys.js";
import { showLeftComplaint } from "./frame/messages.js";
import { startNavigation } from "./frame/navigation.js";
import { startProject } from "./frame/project.js";
import { recallReviewer } from "./frame/reviewer.js";
import { startRouter } from "./frame/router.js";
import { signInByAddress } from "./frame/token.js";
import { home, views as projects } from "./projects/views.js";
import { views as results } from "./results/views.js";
import { state } from "./store.js";

/** The views that fit the project's job and stage. */
function offered() {
  const { ready, work } = state.project ?? {};
  const working = [...checking, ...results].filter(({ job = work }) => ready && job === work);
  return [...working, ...projects.filter(({ when }) => when(state))];
}

async function start() {
  await signInByAddress();
  await untilAnswered(startProject);
  recallReviewer();
  startKeys();
  startNavigation(offered);
  if (state.project) startActivity();
  await startRouter(offered, () => home(state));
  showLeftComplaint();
}

/** The project may have been deleted, or be open in another server. */
function showFailure(error) {
  if (!(error instanceof Failure)) throw error;
  const list = /\/p\/[^/]+\/$/.test(location.pathname) && element("a", { class: "button", href: "../../" }, "All projects");
  const again = button("Try again", () => location.reload());
  fill(byId("main"), element("section", {}, heading("This cannot be opened", error.message, again, list)));
}

start().catch(showFailure);
