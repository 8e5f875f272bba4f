// The results as files.

import { download, get } from "../api.js";
import { button, element, fill, heading } from "../dom.js";
import { link } from "../frame/address.js";
import { loader } from "../frame/loader.js";
import { attempt } from "../frame/messages.js";
import { needReviewer } from "../frame/reviewer.js";
import { state } from "../store.js";

const KINDS = {
  records: ["Your records", "Your own records with the results added."],
  spreadsheet: ["A spreadsheet", "Every record's results, and where they come from."],
  data: ["For other programs", null],
};
const BLIND = "The screening is blind, so a file holds only your own votes, and what has been settled. To get everyone's, lift the blind under Conflicts.";

export function create(root) {
  root.classList.add("narrow");
  const panel = element("div", { class: "stack" });
  const load = loader(panel);
  fill(root, heading("Download", "The results as they are now, with every decision so far."), panel);
  const show = () => load(() => get("downloads"), offersView);
  return { show };
}

function offersView({ formats, blind }) {
  const cards = Object.entries(KINDS).map(([kind, [title, help]]) => {
    const offers = formats.filter((offer) => offer.kind === kind);
    const part = kind === "spreadsheet" && ["For a part of them, filter the ", element("a", { href: link("records") }, "records"), " and save that list."];
    return offers.length && element(
      "div",
      { class: "card" },
      element("h2", {}, title),
      help && element("p", { class: "quiet" }, help, " ", part),
      element("ul", { class: "offers" }, offers.map((offer) => offerView(offer, blind))),
    );
  });
  return [blind && element("p", { class: "note" }, BLIND), cards];
}

function offerView({ format, title, suffix }, blind) {
  const status = element("span", { class: "quiet", role: "status" });
  const save = button(["Save ", element("span", { class: "unseen" }, `${title} as `), suffix], attempt(async () => {
    if (save.ariaDisabled === "true" || (blind && !(await needReviewer()))) return;
    save.ariaDisabled = "true";
    fill(status, "Preparing…");
    try {
      await download(`api/download?${new URLSearchParams({ format, reviewer: state.reviewer ?? "" })}`);
      fill(status, "Saved");
    } catch (error) {
      fill(status, element("span", { class: "refusal" }, error.message));
    }
    save.ariaDisabled = "false";
  }));
  return element("li", {}, element("span", {}, title), status, save);
}
