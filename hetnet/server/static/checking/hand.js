// The record on screen and the next few, which are fetched ahead and held for as long as the page is open.

import { post, request } from "../api.js";
import { state, watch } from "../store.js";
import { sent } from "./outbox.js";
import { checking, keep, watchChecking } from "./state.js";

const AHEAD = 3;
const RENEW_MS = 30000;

/**
 * The store has { items, failure, finished } under the view's name; the first item is on screen.
 * A job has `name`, `routes`, `queue()` and `complete(item)`, which adds what showing it needs.
 */
export function hand(job) {
  const now = () => checking()[job.name] ?? { items: [] };
  const current = () => now().items[0];
  const put = (value) => keep({ [job.name]: value });
  let turn = 0;
  let wanted = null;
  let held = { reviewer: null, entities: [] };

  /** Top the hand up. Only the latest call counts, since each decision outdates the answer. */
  async function fill() {
    const mine = ++turn;
    await sent();
    if (mine !== turn) return;
    const [open, { reviewer }] = [current() ?? wanted, state];
    const body = { reviewer, queue: job.queue(), keep: open ? [open.iri] : [], count: AHEAD + !open };
    try {
      const items = await post(job.routes.hold, body, { repeat: true });
      if (mine !== turn) return;
      holding(reviewer, items);
      if (open && items[0]) items[0] = renewed(open, items[0]);
      for (const place of items.keys()) {
        items[place] = await job.complete(items[place]);
        if (mine !== turn) return;
        wanted = null;
        const ready = items.slice(0, place + 1);
        const earlier = place + 1 < items.length ? now().items.slice(1) : [];
        put({ items: [...ready, ...earlier.filter(({ iri }) => !ready.some((item) => item.iri === iri))] });
      }
      if (!items.length) put({ items, finished: true });
    } catch (error) {
      if (mine !== turn) return;
      if (error.status === 0) return fill();
      // A record that is being read stays, unless the server no longer has it.
      if (!current() || error.status === 400) put({ items: [], failure: error.message });
    }
  }

  /** The record on screen keeps the version that the reviewer saw. */
  function renewed(open, fresh) {
    if (open === wanted || open.version === fresh.version) return { ...fresh, offered: open.offered };
    return { ...open, held_by: fresh.held_by, newer: fresh };
  }

  function holding(reviewer, items) {
    const entities = items.map(({ iri }) => iri);
    release(held.entities.filter((iri) => held.reviewer !== reviewer || !entities.includes(iri)));
    held = { reviewer, entities };
  }

  /** A hold that is not given back lapses by itself. */
  function release(entities) {
    if (!held.reviewer || !entities.length) return;
    const body = JSON.stringify({ reviewer: held.reviewer, entities });
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive: true };
    request(`api/${job.routes.release}`, options).catch(() => {});
  }

  /** Show a record, given as { iri, offered }; without one, the first of the queue. */
  function open(record = null) {
    wanted = record;
    put({ items: [] });
    return fill();
  }

  function advance() {
    const [done, ...items] = now().items;
    held.entities = held.entities.filter((iri) => iri !== done.iri);
    put({ items });
    fill();
  }

  const isInUse = () => checking()[job.name] !== undefined;
  setInterval(() => isInUse() && state.online && fill(), RENEW_MS);
  addEventListener("pagehide", () => release(held.entities));
  document.addEventListener("visibilitychange", () => isInUse() && !document.hidden && fill());
  watchChecking("place", () => turn++);
  // Whoever gives a first name has just read the record; a successor must not see the other's.
  // One who comes back in another browser has been offered records that they have voted on already.
  const isBack = (name) => current()?.offered && state.reviewers.includes(name) && checking().status?.mode !== "together";
  watch("reviewer", (name, before) => isInUse() && (before || isBack(name) ? open() : fill()));
  return { now, current, fill, open, advance, isInUse };
}
