// Who is reviewing. Each tab keeps its own name, and a new tab starts with the last one given.

import { state, update } from "../store.js";
import { ask } from "./dialogs.js";

const KEY = "hetnet-reviewer";

export function recallReviewer() {
  const reviewer = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  if (reviewer) sessionStorage.setItem(KEY, reviewer);
  update({ reviewer });
}

/** The name to store with a decision; null if the user will not give one. Reading needs none. */
export async function needReviewer() {
  return state.reviewer ?? askReviewer();
}

export async function askReviewer() {
  const offers = state.reviewers;
  const help = offers.length
    ? `There are decisions by ${offers.join(", ")}. Give your name as it is there, or one that no colleague uses.`
    : "It is stored with your decisions. Use one that no colleague uses.";
  const typed = await ask({ title: "Who is reviewing?", label: "Your name", help, offers, value: state.reviewer ?? "" });
  if (typed) {
    // With another spelling, a blind reviewer would start again from nothing.
    const isAlike = (name) => name.toLowerCase() === typed.toLowerCase();
    const reviewer = offers.includes(typed) ? typed : (offers.find(isAlike) ?? typed);
    for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, reviewer);
    update({ reviewer });
  }
  return state.reviewer;
}
