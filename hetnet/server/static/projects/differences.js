// Two records side by side, with the words that differ marked.

import { element } from "../dom.js";

const FIELDS = {
  title: "Title",
  authors: "Authors",
  year: "Year",
  venue: "Source",
  volume: "Volume",
  issue: "Issue",
  pages: "Pages",
  doi: "DOI",
  other_ids: "Other ids",
  file: "File",
  abstract: "Abstract",
};
// Words past this many are not compared, as the time grows with the square.
const MOST_WORDS = 1500;

export function comparison({ first, second }) {
  const rows = Object.entries(FIELDS).filter(([name]) => first[name] || second[name]).map(([name, label]) => {
    const texts = [first, second].map((side) => (name === "file" && side.id ? `${side.file}, record ${side.id}` : side[name]));
    const sides = name !== "file" && texts.every(Boolean) ? marked(...texts) : texts;
    const cell = (side) => element("td", { dir: "auto" }, side || element("span", { class: "quiet" }, "none"));
    return element("tr", { class: name }, element("th", { scope: "row" }, label), sides.map(cell));
  });
  const heads = ["Field", "One record", "The other"].map((name) => element("th", { scope: "col" }, name));
  const head = element("thead", { class: "unseen" }, element("tr", {}, heads));
  return element("table", { class: "pair" }, head, element("tbody", {}, rows));
}

/** Both texts as nodes. Case, accents and punctuation are no difference. */
function marked(...texts) {
  // Words are at the odd places.
  const pieces = texts.map((text) => text.split(/([\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+)/u));
  const plain = (word) => word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = pieces.map((side) => side.filter((_, place) => place % 2).slice(0, MOST_WORDS).map(plain));
  return unshared(...words).map((own, side) =>
    pieces[side].map((piece, place) => (own.has((place - 1) / 2) ? element("mark", {}, piece) : piece)),
  );
}

/** For each list, the places outside the longest subsequence that they share. */
function unshared(a, b) {
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const own = [new Set(a.keys()), new Set(b.keys())];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) {
      own[0].delete(i++);
      own[1].delete(j++);
    } else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return own;
}
