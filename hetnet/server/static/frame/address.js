// The address after # holds the view and its place, as in #records?class=ID.

import { state, update } from "../store.js";

export function link(name, parameters = {}) {
  const entries = parameters instanceof URLSearchParams ? [...parameters] : Object.entries(parameters);
  const query = String(new URLSearchParams(entries.filter(([, value]) => value != null && value !== "")));
  return query ? `#${name}?${query}` : `#${name}`;
}

export function go(name, parameters) {
  location.hash = link(name, parameters);
}

/** Note the place in the view on screen, without a new step in the history or a call of show(). */
export function remember(parameters) {
  history.replaceState(null, "", link(state.view, parameters));
  update({ places: { ...state.places, [state.view]: location.hash } });
}

export function current() {
  const [, name, query] = /^#?([^?]*)\??(.*)/s.exec(location.hash);
  return { name, parameters: new URLSearchParams(query) };
}
