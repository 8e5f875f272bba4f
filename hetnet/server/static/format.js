// Numbers and names as the page words them.

export const count = (number) => number.toLocaleString("en");
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
export const signed = (number) => (number <= -0.005 ? "−" : "+") + Math.abs(number).toFixed(2);
export const relationName = (name) => name.replace(/^\^(.*)/, "$1 (incoming)");

/** A file's name or an id at the start keeps its case. */
export function sentence(text) {
  return /^\S*([_\d]|\.\w)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** Rounding must not turn a high score into a promise. */
export function percent(share, digits = 0) {
  const shown = share < 1 ? Math.min(100 * share, 100 - 10 ** -digits) : 100;
  return `${shown.toFixed(digits)}%`;
}

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), 3);
  const amount = (size / 1024 ** power).toLocaleString("en", { maximumFractionDigits: power > 1 ? 1 : 0 });
  return `${amount} ${["bytes", "kB", "MB", "GB"][power]}`;
}

export const moment = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
