// The sidebar: the project, its views by group, and the reviewer. On a phone it folds into a menu.

import { button, byId, element, fill } from "../dom.js";
import { count } from "../format.js";
import { state, watch } from "../store.js";
import { link } from "./address.js";
import { showKeys } from "./keys.js";
import { askReviewer } from "./reviewer.js";

const GROUPS = ["Work", "Results", "Project"];

export function startNavigation(offered) {
  const side = byId("side");
  const logo = element("img", { src: "static/icon.svg", alt: "", width: 24, height: 24 });
  if (!state.project) return fill(side, element("p", { class: "brand" }, logo, "hetnet")).classList.add("bare");

  const brand = state.server.has_list
    ? element("a", { class: "brand", href: "../../" }, logo, element("span", {}, "All projects"))
    : element("p", { class: "brand" }, logo, element("span", {}, "hetnet"));
  const name = element("p", { class: "project", dir: "auto" });
  const toggle = button("Menu", () => unfold(!side.classList.contains("open")), { id: "menu" });
  const nav = element("nav", { "aria-label": "Views", onclick: ({ target }) => target.closest("a") && unfold(false) });
  const reviewer = button("", askReviewer, { id: "reviewer", title: "Change the reviewer" });
  const tools = element("div", { class: "tools" }, reviewer, button("Shortcuts", showKeys, { key: "?", id: "show-keys" }));
  fill(side, brand, name, toggle, nav, tools);

  function unfold(wanted) {
    side.classList.toggle("open", wanted);
    toggle.setAttribute("aria-expanded", wanted);
  }

  let drawn;
  function draw() {
    fill(name, state.project.name).title = state.project.name;
    if (reviewer.textContent !== reviewerLabel()) fill(reviewer, reviewerLabel());
    const entries = offered().map((view) => ({ ...view, badge: view.badge?.(state) }));
    // Drawing it again at every update would take the focus from a keyboard's user.
    const look = JSON.stringify([entries, state.view, state.places]);
    if (look === drawn) return;
    drawn = look;
    const focused = nav.contains(document.activeElement) && document.activeElement.id;
    fill(nav, GROUPS.map((title) => group(title, entries.filter((view) => view.group === title))));
    if (focused) byId(focused)?.focus();
  }

  unfold(false);
  draw();
  watch(null, draw);
}

const reviewerLabel = () => (state.reviewer ? `Reviewer: ${state.reviewer}` : "Give your name");

function group(title, views) {
  const label = element("p", { class: "eyebrow", "aria-hidden": "true" }, title);
  return views.length && element("div", {}, label, element("ul", { "aria-label": title }, views.map(entry)));
}

/** A link leads to where its view was left, and from the view itself to its start. */
function entry({ name, title, badge }) {
  const here = name === state.view;
  const href = (!here && state.places[name]) || link(name);
  const tag = badge && [" ", element("span", { class: "tag warn" }, count(badge))];
  return element("li", {}, element("a", { href, id: `to-${name}`, "aria-current": here && "page" }, title, tag));
}
