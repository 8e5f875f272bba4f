// Messages have rows of their own above and below the view, so they cover nothing.

import { button, byId, element, fill } from "../dom.js";
import { watch } from "../store.js";

const SAID_MS = 6000;
const OFFLINE = "The server does not answer. What it confirmed is safe. Trying again…";
const LEFT = "hetnet-complaint";
let fading;

/** Show news in the status line for a moment; a screen reader reads it out. */
export function say(message) {
  fill(byId("said"), message);
  clearTimeout(fading);
  fading = setTimeout(() => fill(byId("said")), SAID_MS);
}

/** Show a failure until it is closed, or until the next attempt. */
export function complain(error) {
  // Errors of the browser's own kinds, such as TypeError, are faults of the page.
  if (error instanceof Error && error.name !== "Error") console.error(error);
  const close = () => {
    clearComplaint();
    byId("main").focus();
  };
  const text = element("p", {}, error.message ?? error);
  fill(byId("complaints"), element("div", { class: "complaint" }, text, button("Close", close)));
}

/** For what goes wrong just as the page is loaded anew. */
export function complainAfterReload(message) {
  sessionStorage.setItem(LEFT, message);
}

export function showLeftComplaint() {
  if (sessionStorage.getItem(LEFT)) complain(sessionStorage.getItem(LEFT));
  sessionStorage.removeItem(LEFT);
}

export const clearComplaint = () => fill(byId("complaints"));

/** Wrap something that the user does, so that its failure is shown. */
export function attempt(action) {
  return async (...values) => {
    clearComplaint();
    try {
      return await action(...values);
    } catch (error) {
      complain(error);
    }
  };
}

/** The same, and a second press does nothing while the first is under way. */
export function oneAtATime(action) {
  let busy = false;
  return async (...values) => {
    if (busy) return;
    busy = true;
    await attempt(action)(...values);
    busy = false;
  };
}

watch("online", (online) => {
  fill(byId("offline"), !online && OFFLINE);
  if (online) say("Connected again.");
});
