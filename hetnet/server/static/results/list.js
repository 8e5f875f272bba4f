// A page of records.

import { element, empty } from "../dom.js";
import { count, counted } from "../format.js";
import { isScreening, linkTo, place } from "./place.js";
import { certaintyInWords } from "./reasons.js";

export const PAGE = 50;
const TAGGED = 3;
const VERDICT_TAGS = { include: "tag", exclude: "tag against", maybe: "tag warn", conflict: "tag warn" };

export function totalOf({ total, of }) {
  return total === of ? counted(of, "record") : `${count(total)} of ${counted(of, "record")}`;
}

export function listView({ total, rows }, offset) {
  if (!total) return empty("No record fits", "Try fewer words, or clear the filters.");
  const [page, pages] = [offset / PAGE + 1, Math.ceil(total / PAGE)];
  const step = (text, to, rel) => element("a", { class: "button", rel, href: linkTo({ page: to > 1 ? to : null }) }, text);
  const pager = element(
    "nav",
    { class: "row pager", "aria-label": "Pages" },
    page > 1 && step("Previous", Math.min(page - 1, pages), "prev"),
    element("span", { class: "quiet" }, rows.length ? `Page ${count(page)} of ${count(pages)}` : "The list ends before this page."),
    page < pages && step("Next", page + 1, "next"),
  );
  const items = rows.map((row, number) => item(row, offset + number + 1));
  return [rows.length && element("ul", { class: "record-list" }, items), (pages > 1 || page > 1) && pager];
}

function item(row, number) {
  const about = [row.year, row.byline].filter(Boolean).join(" · ");
  const attributes = { href: linkTo({ record: row.iri, n: number }), dir: "auto", "data-record": row.iri };
  return element(
    "li",
    {},
    element("div", {}, element("a", attributes, row.name || row.entity), about && element("p", { class: "quiet", dir: "auto" }, about)),
    element("div", { class: "labels" }, tagsView(row.labels, TAGGED), element("p", { class: "quiet" }, originOf(row))),
  );
}

export function tagsView(labels, most = Infinity) {
  const tag = (text, kind) => element("span", { class: kind, dir: "auto" }, text);
  const wanted = place().class;
  const tags = labels.toSorted((a, b) => (b.id === wanted) - (a.id === wanted)).slice(0, most).map(({ id, name }) => tag(name, (isScreening() && VERDICT_TAGS[id]) || "tag"));
  const rest = labels.length > most && tag(`${labels.length - most} more`, "tag plain");
  return element("p", { class: "tags" }, tags, rest, !labels.length && tag(isScreening() ? "Unread" : "No class", "tag plain"));
}

export function originOf({ origin, labels, certainty, reviewer }) {
  if (origin === "model") return `Model, ${certaintyInWords(certainty, labels)}`;
  if (origin === "given") return "Came with the file";
  return reviewer && `${isScreening() ? "Read" : "Checked"} by ${reviewer}`;
}
