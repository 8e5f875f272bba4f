// The records on which reviewers differ, to be settled once the blind is lifted.

import { get } from "../api.js";
import { button, element, empty, fill, heading } from "../dom.js";
import { counted } from "../format.js";
import { link } from "../frame/address.js";
import { attempt } from "../frame/messages.js";
import { votingDesk } from "./screening.js";
import { checking } from "./state.js";
import { lookAtStatus, setMode } from "./stopping.js";

export function create(root) {
  const [blind, room] = [element("div", { class: "stack", hidden: true }), element("div", { hidden: true })];
  const [tally, list] = [element("p", { class: "quiet" }), element("section", { class: "latest" })];
  const isBlind = () => (checking().status?.mode ?? "blind") === "blind";
  const head = element("header", { class: "desk-head" }, element("h1", { tabindex: -1 }, "Conflicts"), tally);
  const job = { name: "conflicts", settles: true, queue: () => "conflicts", update, finished };
  const work = votingDesk(room, job, { head, side: list });

  function finished() {
    const progress = element("a", { class: "button primary", href: link("progress") }, "See the PRISMA diagram");
    return empty("No conflict is left", "The reviewers agree on every record that more than one has read.", progress);
  }

  async function update() {
    await lookAtStatus();
    drawBlind();
    if (isBlind()) return;
    const { total, first } = await get("screening/conflicts", { limit: 10 });
    const row = ({ iri, name }) =>
      element("li", {}, element("a", { href: link("conflicts", { entity: iri }), dir: "auto" }, name));
    fill(tally, total && `${counted(total, "record")} to settle. Your answer stands in the place of the votes.`);
    if (!list.contains(document.activeElement))
      fill(list, total > 1 && [element("h2", { class: "eyebrow" }, "To settle"), element("ul", {}, first.map(row))]);
  }

  function drawBlind() {
    blind.hidden = !isBlind();
    room.hidden = isBlind();
  }

  async function show(parameters) {
    await lookAtStatus();
    drawBlind();
    if (!isBlind()) await work.show(parameters);
  }

  async function lift() {
    if (await setMode("open")) await show(new URLSearchParams());
  }

  const why =
    "Nobody sees another's votes, so the conflicts are hidden too. Lift the blind once everyone has finished.";
  fill(
    blind,
    heading("Conflicts"),
    empty("The screening is blind", why, button("Lift the blind…", attempt(lift), { class: "primary" })),
  );
  fill(root, blind, room);
  root.classList.add("roomy");
  const keys = work.keys.map((key) => ({ ...key, when: () => !isBlind() && (key.when?.() ?? true) }));
  return { show, refresh: () => show(new URLSearchParams()), keys };
}
