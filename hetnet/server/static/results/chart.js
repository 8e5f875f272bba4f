// The classes over the years: a row of bars for each, all on one scale, and the same as a table.

import { bar, element, table } from "../dom.js";
import { count, counted } from "../format.js";
import { isScreening, linkTo } from "./place.js";

const MOST_BARS = 50;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function chartView({ years, classes, more }) {
  const spans = spansOf(years.filter(Boolean));
  const inSpan = ({ counts }, { from, to }) => sum(counts.filter((_, at) => years[at] >= from && years[at] <= to));
  const series = classes.map((one) => ({ ...one, bars: spans.map((span) => inSpan(one, span)) }));
  const top = Math.max(1, ...series.flatMap(({ bars, total }) => (spans.length ? bars : [total])));
  const undated = years.includes(null) ? sum(classes.map(({ counts }) => counts.at(-1))) : 0;
  const guessed = sum(classes.map(({ unchecked }) => unchecked));
  const notes = [
    spans.length ? `All rows have one scale: the tallest bar is ${counted(top, "record")}.` : "No record here has a year.",
    spans[0]?.to > spans[0]?.from && ` A bar stands for ${spans[0].to - spans[0].from + 1} years.`,
    guessed && ` Of the ${count(sum(classes.map(({ total }) => total)))} counted here, ${count(guessed)} are the model's unchecked guesses.`,
    spans.length && undated && [" Records ", element("a", { href: listOf({ undated: 1 }) }, "without a year"), " are not drawn."],
    more && [` ${counted(more, "smaller class is", "smaller classes are")} left out. `, classes.length < 100 && moreLink()],
  ];
  const rows = series.map((one) => [
    element("p", {}, element("a", { href: listOf({ class: one.id }), dir: "auto" }, one.name)),
    element("p", { class: "number quiet" }, count(one.total)),
    spans.length ? barsView(one, spans, top) : bar(one.total / top),
  ]);
  return [
    element("h2", {}, `${isScreening() ? "Decisions" : "Classes"}${spans.length ? " by year" : ""}`),
    element("p", { class: "quiet" }, notes),
    element("div", { class: "chart", "--bars": spans.length }, spans.length && axisView(spans), rows),
    element("h2", {}, "The figures"),
    figuresView(years, classes),
  ];
}

const listOf = (changes) => linkTo({ ...changes, chart: null });
const moreLink = () => element("a", { href: linkTo({ chart: "many" }) }, "Show more");
const nameOf = ({ from, to }) => (from === to ? String(from) : `${from} to ${to}`);

/** Single years, or as many together as keep the bars few. */
function spansOf(years) {
  if (!years.length) return [];
  const width = [1, 2, 5, 10, 25].find((size) => (years.at(-1) - years[0]) / size < MOST_BARS);
  const first = years[0] - (years[0] % width);
  const length = Math.floor((years.at(-1) - first) / width) + 1;
  return Array.from({ length }, (_, at) => ({ from: first + at * width, to: first + (at + 1) * width - 1 }));
}

function axisView(spans) {
  const every = [1, 2, 5, 10].find((step) => spans.length / step <= 8);
  const isNamed = ({ from, to }) => (from / (to - from + 1)) % every === 0;
  const ticks = spans.map((span) => element("span", {}, isNamed(span) && String(span.from)));
  return element("div", { class: "axis", "aria-hidden": "true" }, ticks);
}

function barsView({ name, bars }, spans, top) {
  const most = Math.max(...bars);
  const label = most ? `${name}: most in ${nameOf(spans[bars.indexOf(most)])}, with ${count(most)}` : `${name}: none with a year`;
  const column = (size, at) =>
    element("span", { "--size": size / top, class: size ? "some" : null, title: `${nameOf(spans[at])}: ${count(size)}` });
  return element("div", { class: "bars", role: "img", "aria-label": label }, bars.map(column));
}

function figuresView(years, classes) {
  const dated = years.some(Boolean);
  const names = ["Total", ...(isScreening() ? [] : ["Unchecked"]), ...(dated ? years.map((year) => String(year ?? "No year")) : [])];
  const figures = ({ total, unchecked, counts }) => [total, ...(isScreening() ? [] : [unchecked]), ...(dated ? counts : [])];
  const heads = [isScreening() ? "Decision" : "Class", ...names.map((name) => ({ name, number: true }))];
  const made = table(heads, classes.map((one) => figures(one).map(count)).map((cells) => ["", ...cells]));
  classes.forEach(({ name }, at) => made.tBodies[0].rows[at].cells[0].replaceWith(element("th", { scope: "row", dir: "auto" }, name)));
  return element("div", { class: "scroller figures", tabindex: 0, role: "region", "aria-label": "The figures" }, made);
}
