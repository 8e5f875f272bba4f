// The one place for state. A view keeps its own under its own key.

export const state = {
  server: null, // what it serves, and its limit on uploads
  project: null, // as the server last described it; null in the list of projects
  reading: null, // what the project's files held when they were last read
  reviewer: null,
  reviewers: [], // the names under which this job has decisions
  online: true,
  view: null, // the name of the view on screen
  places: {}, // the last address of each view
};

const watchers = [];

/** Replace some keys' values, and tell those who watch them. */
export function update(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  for (const [key, watcher] of [...watchers]) {
    const changed = key === null || (key in changes && changes[key] !== before[key]);
    if (changed) watcher(state[key], before[key]);
  }
}

/** Call watcher(now, before) whenever a key changes; with null for the key, at any update. */
export function watch(key, watcher) {
  watchers.push([key, watcher]);
}

/** Call draw(pick(state)) now, and whenever that part differs in content. */
export function watchPart(pick, draw) {
  let drawn = null;
  const look = () => {
    const part = pick(state);
    if (JSON.stringify(part) === drawn) return;
    drawn = JSON.stringify(part);
    draw(part);
  };
  look();
  watch(null, look);
}
