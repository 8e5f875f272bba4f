// The results by class.

import { get, latestOnly } from "../api.js";
import { button, byId, element, fill } from "../dom.js";
import { count, percent } from "../format.js";
import { attempt } from "../frame/messages.js";

const LISTED = 300;
const latest = latestOnly();
let classes = [];
let current;

export function create(root) {
  const heads = ["Entity", "Labelled by", "Score"].map((name) => element("th", { scope: "col" }, name));
  fill(
    root,
    element(
      "div",
      { class: "card" },
      element("h1", { tabindex: -1 }, "Classes"),
      element("input", { id: "filter", type: "search", "aria-label": "Filter the classes", placeholder: "Filter" }),
      element("ul", { id: "classes", class: "classes" }),
    ),
    element(
      "div",
      { class: "card" },
      element("h2", { id: "class-name", tabindex: -1 }),
      element("p", { id: "class-counts", class: "quiet" }),
      element("table", {}, element("thead", {}, element("tr", {}, heads)), element("tbody", { id: "members" })),
      button("Show more", null, { id: "more", hidden: true }),
    ),
  ).className = "browse";
  byId("filter").oninput = listClasses;
  byId("more").onclick = attempt(() => listMembers(byId("members").children.length));
  return { show };
}

async function show(parameters) {
  classes = await get("classes");
  current = classes.find(({ id }) => id === parameters.get("class")) ?? classes[0];
  listClasses();
  await listMembers(0);
  if (parameters.has("class")) byId("class-name").focus();
}

function listClasses() {
  const wanted = byId("filter").value.trim().toLowerCase();
  const found = classes.filter(({ name }) => name.toLowerCase().includes(wanted));
  const rows = found.slice(0, LISTED).map(({ id, name, assigned }) => {
    const href = `#records?${new URLSearchParams({ class: id })}`;
    const number = element("span", { class: "number quiet" }, count(assigned));
    const attributes = { href, "aria-current": id === current.id && "true" };
    return element("li", {}, element("a", attributes, element("span", {}, name), number));
  });
  const unlisted = found.length - rows.length;
  const note = unlisted ? `Filter to see the other ${count(unlisted)}.` : !rows.length && "No class matches.";
  fill(byId("classes"), rows, note && element("li", { class: "quiet" }, note));
}

function listMembers(offset) {
  return latest(get("members", { label: current.id, offset }), ({ total, rows }) => {
    const earlier = [...byId("members").children].slice(0, offset);
    fill(byId("members"), earlier, rows.map(memberRow));
    byId("class-name").textContent = current.name;
    byId("class-counts").textContent =
      `${count(total)} in the results, and ${count(current.training)} in the training set`;
    byId("more").hidden = offset + rows.length >= total;
  });
}

function memberRow({ entity, iri, name, score, origin, reviewer }) {
  const href = `#check?${new URLSearchParams({ entity: iri })}`;
  return element(
    "tr",
    {},
    element("td", {}, element("a", { href, dir: "auto" }, name || entity)),
    element("td", {}, element("span", { class: reviewer ? "tag" : "quiet" }, reviewer ?? origin)),
    element("td", { class: "number" }, origin === "model" ? percent(score) : "–"),
  );
}
