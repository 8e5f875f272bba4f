// Checking's part of the store. What is not on the server yet outlasts a reload of the tab.

import { state, update, watch } from "../store.js";
import { copy } from "./copies.js";

const LASTING = {
  outbox: [], // requests that the server has not confirmed, oldest first
  refused: [], // decisions that it would not take, until the reviewer has dealt with them
  drafts: {}, // edits of records that are not decided yet, by IRI
};
let place = null;

export const checking = () => state.checking;

/** All that is not saved yet. */
export const letters = ({ outbox, refused }) => [...outbox, ...refused];

export function keep(changes) {
  copy(letters(state.checking), letters({ ...state.checking, ...changes }));
  update({ checking: { ...state.checking, ...changes } });
  const lasting = Object.keys(LASTING).map((key) => [key, state.checking[key]]);
  sessionStorage.setItem(place, JSON.stringify(Object.fromEntries(lasting)));
}

/** Call watcher(now) whenever one key of this part changes. */
export function watchChecking(key, watcher) {
  watch("checking", (now, before) => now[key] !== before?.[key] && watcher(now[key]));
}

export const draftOf = (item) => checking().drafts[item.iri];

/** A draft keeps the version that it was begun on. Null drops it. */
export function edit({ iri, version, offered }, changes) {
  const { [iri]: earlier, ...others } = checking().drafts;
  keep({ drafts: changes ? { ...others, [iri]: { version, offered, ...earlier, ...changes } } : others });
}

// Each job of each project has a log of its own.
watch("project", (project) => {
  const wanted = `hetnet-checking ${location.pathname} ${project?.training.log}`;
  if (wanted === place) return;
  place = wanted;
  update({ checking: { ...LASTING, ...JSON.parse(sessionStorage.getItem(place)), place } });
});
