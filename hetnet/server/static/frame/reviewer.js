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
  const help = "It is stored with your decisions. Use one that no colleague uses.";
  const reviewer = await ask({ title: "Who is reviewing?", label: "Your name", help, value: state.reviewer ?? "" });
  if (reviewer) {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, reviewer);
    update({ reviewer });
  }
  return state.reviewer;
}
