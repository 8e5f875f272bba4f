// The address after # picks a view. Each has start(model), called once, and show(parameters).

import { get } from "./api.js";
import * as browse from "./browse.js";
import { attempt, byId } from "./dom.js";
import * as review from "./review.js";
import * as sparql from "./sparql.js";
import * as trial from "./trial.js";

const quality = { start() {}, show: () => byId("report").contentWindow.location.replace("report") };
const views = new Map(Object.entries({ review, browse, try: trial, quality, sparql }));
let model;

async function route() {
  if (!model) {
    model = await get("model");
    byId("project").textContent = model.project;
    for (const view of views.values()) view.start(model);
  }
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = views.has(wanted) ? wanted : "review";
  const arriving = byId(`view-${name}`).hidden;
  for (const link of document.querySelectorAll("nav a")) {
    const current = link.hash === `#${name}`;
    byId(`view-${link.hash.slice(1)}`).hidden = !current;
    link.ariaCurrent = current ? "page" : null;
    if (current) document.title = `${link.textContent} · ${model.project} · hetnet`;
  }
  if (arriving) byId(`view-${name}`).querySelector("h1")?.focus({ preventScroll: true });
  await views.get(name).show(new URLSearchParams(query));
}

addEventListener("hashchange", attempt(route));
addEventListener("click", ({ target }) => {
  if (!target.closest("#downloads summary")) byId("downloads").open = false;
});
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") byId("downloads").open = false;
});
attempt(route)();
