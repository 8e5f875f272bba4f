// Shows the view that the address names. A view is made once and then only hidden, so it keeps its edits.

import { byId, element } from "../dom.js";
import { state, update, watch } from "../store.js";
import { current, remember } from "./address.js";
import { useKeys } from "./keys.js";
import { attempt, complain } from "./messages.js";

const opened = new Map();
const scrolled = new Map();
let offered, home;

/** `offer` gives the views that fit the project now, and `begin` names the one to begin in, if not the first. */
export function startRouter(offer, begin) {
  [offered, home] = [offer, begin];
  addEventListener("hashchange", attempt(route));
  byId("main").onscroll = () => scrolled.set(state.places[state.view], byId("main").scrollTop);
  watch("online", (online) => online && refresh());
  watch("project", (now, before) => {
    // Views that were made for one job know nothing of another's classes and records.
    if (jobOf(now) !== jobOf(before) && [...opened.values()].some(({ group }) => group !== "Project")) {
      history.replaceState(null, "", "#");
      location.reload();
    } else if (!offered().some(({ name }) => name === state.view)) attempt(route)();
    else if (now.revision !== before.revision) refresh();
    showTitle();
  });
  return attempt(route)();
}

async function route() {
  const wanted = current();
  const named = (name) => offered().find((view) => view.name === name);
  const view = named(wanted.name) ?? named(home()) ?? offered()[0];
  const parameters = view.name === wanted.name ? wanted.parameters : new URLSearchParams();
  const arriving = view.name !== state.view;
  if (arriving) leave();
  update({ view: view.name });
  remember(parameters);
  const [place, top] = [location.hash, scrolled.get(location.hash) ?? 0];
  const { root, parts } = opened.get(view.name) ?? open(view);
  root.hidden = false;
  showTitle();
  useKeys(parts.keys ?? []);
  if (arriving) {
    byId("main").scrollTop = top;
    (root.querySelector("h1[tabindex]") ?? byId("main")).focus({ preventScroll: true });
  }
  await parts.show?.(parameters);
  if (top && location.hash === place) byId("main").scrollTop = top;
}

const jobOf = ({ job, training }) => JSON.stringify([training.log, job?.target, job?.multilabel]);

function open({ name, group, create }) {
  const root = element("section", { id: `view-${name}` });
  byId("main").append(root);
  opened.set(name, { root, group, parts: create(root) ?? {} });
  return opened.get(name);
}

function leave() {
  const view = opened.get(state.view);
  if (!view) return;
  view.parts.hide?.();
  view.root.hidden = true;
}

async function refresh() {
  try {
    await opened.get(state.view)?.parts.refresh?.();
  } catch (error) {
    if (error.status !== 0) complain(error);
  }
}

function showTitle() {
  const view = offered().find(({ name }) => name === state.view);
  document.title = [view?.title, state.project?.name, "hetnet"].filter(Boolean).join(" · ");
}
