// What was read: counts, warnings, and the picture of types and relations.

import { element, stat } from "../dom.js";
import { count, counted } from "../format.js";
import { link } from "../frame/address.js";
import { noticeView } from "./advice.js";

const WARNINGS = 3;
const sum = (counts) => Object.values(counts).reduce((total, number) => total + number, 0);

export function summaryView({ records, entities, relations, duplicates, warnings }) {
  const figures = [
    records && stat(count(records), "records read"),
    duplicates && stat(count(duplicates.merged), duplicates.merged === 1 ? "duplicate merged" : "duplicates merged"),
    duplicates?.merged && stat(count(records - duplicates.merged), "records remain"),
    stat(count(entities), "entities"),
    stat(count(sum(relations)), "links"),
  ];
  const doubts = duplicates?.doubtful && [
    `${counted(duplicates.doubtful, "pair")} of records may be duplicates. `,
    element("a", { href: link("duplicates") }, "Compare them"),
  ];
  const notes = warnings.map(noticeView);
  const rest = notes.splice(WARNINGS);
  const more = element("summary", { class: "quiet" }, counted(rest.length, "more warning"));
  return [
    element("h2", {}, "What was read"),
    element("div", { class: "stats" }, figures),
    doubts && element("p", { class: "note" }, doubts),
    notes,
    rest.length && element("details", {}, more, element("div", { class: "stack" }, rest)),
  ];
}

export function contentsView({ stamp, types, relations }) {
  const listed = (counts) => Object.entries(counts).map(([name, number]) => `${name} (${count(number)})`).join(", ");
  const alt = `Types: ${listed(types) || "none"}. Relations: ${listed(relations) || "none"}.`;
  const picture = element("img", { src: `api/reading/picture.svg?${new URLSearchParams({ stamp })}`, alt });
  return [
    element("h2", {}, "Types and relations"),
    element("p", { class: "quiet" }, "Each box is a kind of thing in your files. The model learns from their text and along the arrows."),
    element("div", { class: "scroller schema", tabindex: 0, role: "group", "aria-label": "The picture" }, picture),
  ];
}
