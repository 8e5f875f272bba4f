// Who is reviewing. Each tab keeps its own name, and a new tab starts with the last one given.

import { ask, byId } from "./dom.js";

const KEY = "hetnet-reviewer";
export let reviewer = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export function showReviewer() {
  Object.assign(byId("reviewer"), { textContent: reviewer ?? "Your name", hidden: false });
  byId("reviewer").ariaLabel = reviewer && `Reviewer: ${reviewer}`;
  if (reviewer) sessionStorage.setItem(KEY, reviewer);
}

export async function askReviewer() {
  const title = "Who is reviewing?";
  const help = "Your name is stored with your decisions. Use one that no colleague uses.";
  reviewer = (await ask({ title, help, label: "Your name", value: reviewer ?? "" })) ?? reviewer;
  if (reviewer) localStorage.setItem(KEY, reviewer);
  showReviewer();
}
