// A copy of each unsaved decision outlasts the tab. It has a key of its own, so tabs never overwrite each other's.

const prefix = (log) => `hetnet-letter ${location.pathname} ${log} `;
const keyOf = ({ log, id }) => prefix(log) + id;

/** They sort by age. */
export const newLetterId = () => `${Date.now()} ${Math.random()}`;

/** Follow a change of the tab's own letters. */
export function copy(before, now) {
  const without = (some, others) => some.filter(({ id }) => !others.some((other) => other.id === id));
  for (const letter of without(before, now)) localStorage.removeItem(keyOf(letter));
  for (const letter of without(now, before)) localStorage.setItem(keyOf(letter), JSON.stringify(letter));
}

/** Those of any tab, oldest first. A blind reviewer must not be shown a colleague's. */
export function copiesOf(log, reviewer) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix(log)));
  return keys
    .sort()
    .map((key) => JSON.parse(localStorage.getItem(key)))
    .filter((letter) => letter?.body.reviewer === reviewer);
}
