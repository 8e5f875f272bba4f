// An entity's text with its telling terms marked, and the picture of why it has its score.

import { bar, element } from "../dom.js";
import { count, percent, relationName, signed } from "../format.js";

const SOURCES = 5;
const side = (amount) => (amount < 0 ? "against" : "for");

function marked({ pieces }) {
  return pieces.map(({ text, weight }) => {
    const title = `Speaks ${side(weight)} the label`;
    const attributes = { class: side(weight), title, "--size": Math.abs(weight) };
    return weight ? element("mark", attributes, text) : text;
  });
}

export function passageView(passage) {
  const attributes = { class: "passage", dir: "auto", role: "group", "aria-label": passage.field };
  return element("p", attributes, marked(passage));
}

export function entityView({ passages, facts }, name) {
  const first = passages[0]?.pieces.map(({ text }) => text).join("");
  const isTitle = first !== undefined && first.split(/\s+/).join(" ").trim() === name;
  const rows = facts.map(({ name, values, more }) => [
    element("dt", {}, relationName(name)),
    element("dd", { dir: "auto" }, values.join(" · "), more && ` and ${count(more)} more`),
  ]);
  return [
    element("h1", { tabindex: -1, dir: "auto" }, isTitle ? marked(passages[0]) : name),
    passages.slice(isTitle ? 1 : 0).map(passageView),
    rows.length && element("dl", { class: "facts" }, rows),
  ];
}

export function reasonsView({ explanation, neighbours, note }, { suggestions, evidence }, onLabel) {
  if (!explanation) return element("p", { class: "quiet" }, note);
  const { label, label_name: name, score, sources } = explanation;
  const choices = new Map([...suggestions.map((one) => [one.id, one.name]), [label, name]]);
  const menu = element(
    "select",
    { "aria-label": "The label to explain", onchange: () => onLabel(menu.value) },
    [...choices].map(([id, text]) => element("option", { value: id, selected: id === label }, text)),
  );
  return [
    element("header", { class: "row" }, element("h2", {}, `Why ${name} scores ${percent(score)}`), menu),
    !evidence && element("p", { class: "warning" }, "The model knows none of its words or links."),
    neighbours.length && [element("h3", {}, "Neighbours that count most"), picture(neighbours)],
    sources.length && [element("h3", {}, "Evidence for and against"), sourceList(sources)],
  ];
}

/** The lines are drawn; the neighbours are a list, which wraps and which a screen reader reads. */
function picture(neighbours) {
  const rows = neighbours.length;
  const most = Math.max(...neighbours.map(({ contribution }) => Math.abs(contribution)));
  const lines = neighbours.map(({ contribution }, row) =>
    element("path", {
      class: side(contribution),
      d: `M14 ${rows / 2} C65 ${rows / 2} 55 ${row + 0.5} 100 ${row + 0.5}`,
      "stroke-width": 1 + (5 * Math.abs(contribution)) / most,
    }),
  );
  const frame = { viewBox: `0 0 100 ${rows}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return element(
    "div",
    { class: "picture", "--rows": rows },
    element("svg", frame, lines),
    element("span", { class: "centre", "aria-hidden": "true" }, "this"),
    element("ul", { "aria-label": "Neighbours" }, neighbours.map(neighbourRow)),
  );
}

function neighbourRow({ name, type, via, labels, contribution }) {
  const route = via ? `via ${via.split("/").map(relationName).join(" › ")}` : "alike";
  const known = labels.length && `labelled ${labels.join("; ")}`;
  const detail = [known, route, !known && type !== via && type].filter(Boolean).join(" · ");
  return element(
    "li",
    { title: `${name}\n${detail}` },
    element("span", { class: `node ${side(contribution)} ${known ? "labelled" : ""}` }),
    element("div", {}, element("span", { dir: "auto" }, name), element("small", {}, detail)),
    element("span", { class: "number" }, signed(contribution)),
  );
}

function sourceList(sources) {
  const ranked = [...sources].sort((a, b) => Math.abs(b.contribution) - Math.abs(a.contribution));
  const rest = ranked.splice(SOURCES + (ranked.length === SOURCES + 1));
  const contribution = rest.reduce((sum, source) => sum + source.contribution, 0);
  if (rest.length) ranked.push({ source: `${rest.length} other sources`, contribution });
  const most = Math.max(...ranked.map((source) => Math.abs(source.contribution))) || 1;
  const rows = ranked.map(({ source, path, contribution }) =>
    element(
      "li",
      {},
      element("span", { title: path }, source),
      bar(contribution / most),
      element("span", { class: "number" }, signed(contribution)),
    ),
  );
  return element("ul", { class: "sources" }, rows);
}
