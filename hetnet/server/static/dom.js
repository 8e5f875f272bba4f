// Elements are made here and filled only with text nodes, so no data is ever read as markup.

const SVG = new Set("svg g path line polyline polygon rect circle text tspan title defs marker".split(" "));
let made = 0;

export const byId = (id) => document.getElementById(id);
export const newId = () => `part-${++made}`;

export function element(tag, attributes = {}, ...children) {
  const node = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

/** Falsy children are left out, so that `rows.length && list` works. Write a zero as count(0). */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

/** `key` shows the shortcut that the view has for the button. */
export function button(label, onclick, { key, ...attributes } = {}) {
  const hint = key && element("kbd", { "aria-hidden": "true" }, key);
  return element("button", { type: "button", onclick, "aria-keyshortcuts": key, ...attributes }, label, hint);
}

export function field(label, control, help) {
  control.id ||= newId();
  const note = help && element("p", { class: "quiet", id: newId() }, help);
  if (note) control.setAttribute("aria-describedby", note.id);
  return element("div", { class: "field" }, element("label", { for: control.id }, label), control, note);
}

/** The first row of a view. */
export function heading(title, subtitle, ...actions) {
  const note = subtitle && element("p", { class: "quiet" }, subtitle);
  return element(
    "header",
    { class: "heading" },
    element("div", {}, element("h1", { tabindex: -1 }, title), note),
    actions.length && element("div", { class: "row" }, actions),
  );
}

/** A head is a name, or { name, number: true } for a column of figures. */
export function table(heads, rows) {
  const kind = (place) => heads[place].number && "number";
  const head = (one, place) => element("th", { scope: "col", class: kind(place) }, one.name ?? one);
  const cell = (value, place) => element("td", { class: kind(place) }, value === 0 ? "0" : value);
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, heads.map(head))),
    element("tbody", {}, rows.map((row) => element("tr", {}, row.map(cell)))),
  );
}

/** One figure of a row of class "stats". */
export function stat(value, label) {
  return element("p", { class: "stat" }, element("b", {}, String(value)), " ", element("span", {}, label));
}

export function empty(title, text, ...actions) {
  return element(
    "div",
    { class: "empty" },
    element("h2", { tabindex: -1 }, title),
    text && element("p", { class: "quiet" }, text),
    actions.length && element("div", { class: "row" }, actions),
  );
}

export function bar(size) {
  const kind = size < 0 ? "bar against" : "bar";
  return element("span", { class: kind, "--size": Math.abs(size), "aria-hidden": "true" });
}
