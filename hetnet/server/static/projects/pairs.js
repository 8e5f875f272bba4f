// The pairs of one status, in an order that holds while they are settled.

import { get } from "../api.js";

const PAGE = 50;
export const keysOf = ({ first, second }) => [first.key, second.key];

/** The server moves settled pairs to other lists, so its places shift. Those seen here keep theirs. */
export function pairList(status) {
  const pairs = [];
  const seen = new Set();
  const list = { status, pairs, total: null, at };

  async function at(place) {
    let offset = pairs.filter((pair) => !pair.judged).length;
    // One verdict can also settle other pairs of the same records, so look back by a page.
    if (offset < pairs.length) offset = Math.max(0, offset - PAGE);
    while (place >= pairs.length && pairs.length !== list.total) {
      const page = await get("duplicates", { status, offset, limit: PAGE });
      for (const pair of page.pairs) {
        if (!seen.has(String(keysOf(pair)))) pairs.push(pair);
        seen.add(String(keysOf(pair)));
      }
      offset += PAGE;
      list.total = offset >= page.total ? pairs.length : Math.max(list.total ?? page.total, pairs.length + 1);
    }
    return pairs[place] ?? null;
  }

  return list;
}
