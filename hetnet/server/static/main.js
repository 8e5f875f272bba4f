// Starts the page. Each folder lists its views; docs/architecture.md says what a view is.

import { views as checking } from "./checking/views.js";
import { startKeys } from "./frame/keys.js";
import { attempt } from "./frame/messages.js";
import { startNavigation } from "./frame/navigation.js";
import { lookAtProject } from "./frame/project.js";
import { recallReviewer } from "./frame/reviewer.js";
import { startRouter } from "./frame/router.js";
import { signInByAddress } from "./frame/token.js";
import { views as results } from "./results/views.js";
import { state } from "./store.js";

function offered() {
  const { ready, job } = state.project;
  return [...checking, ...results].filter((view) => ready && (view.job ?? job) === job);
}

async function start() {
  await signInByAddress();
  await lookAtProject();
  recallReviewer();
  startKeys();
  startNavigation(offered);
  await startRouter(offered);
}

attempt(start)();
