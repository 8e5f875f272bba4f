// A screening as a whole: when to stop, the recall curve, the reviewers and the PRISMA diagram.

import { download } from "../api.js";
import { button, element, fill, heading, stat, table } from "../dom.js";
import { count, percent } from "../format.js";
import { link } from "../frame/address.js";
import { loader } from "../frame/loader.js";
import { attempt } from "../frame/messages.js";
import { state, watch } from "../store.js";
import { sent } from "./outbox.js";
import { checking } from "./state.js";
import { lookAtStatus, recallCurve, stoppingInWords } from "./stopping.js";

const card = (title, ...children) => element("section", { class: "card" }, element("h2", {}, title), children);
const quiet = (...texts) => element("p", { class: "quiet" }, texts);

export function create(root) {
  const panel = element("div", { class: "stack overview" });
  const load = loader(panel);
  const look = () =>
    sent()
      .then(lookAtStatus)
      .then(() => checking().status);
  const show = () => load(look, draw);
  fill(
    root,
    heading("Progress", "", element("a", { class: "button", href: link("download") }, "Download the records")),
    panel,
  );
  watch("reviewer", () => (root.hidden ? fill(panel) : show()));
  return { show, refresh: show };
}

function draw(status) {
  const { records, everyone, own, reviewers } = status;
  const shown = everyone ?? own;
  const isPart = !everyone && Object.keys(reviewers).some((name) => name !== state.reviewer);
  const figures = {
    read: shown.screened,
    included: shown.included,
    excluded: shown.excluded,
    maybe: shown.maybe,
    "in conflict": everyone?.conflicts,
    unread: shown.remaining,
  };
  const address = (name) =>
    `api/screening/${name}.svg?${new URLSearchParams({ reviewer: state.reviewer ?? "", at: Date.now() })}`;
  const saving = (name, label) =>
    button(
      label,
      attempt(() => download(address(name))),
    );
  const [title, text] = stoppingInWords(status);
  const flow = `${count(shown.screened)} of ${count(records)} records screened, ${count(shown.excluded)} excluded and ${count(shown.included)} sought for retrieval`;
  return [
    isPart &&
      element(
        "p",
        { class: "note" },
        "The screening is blind, so the counts, the curve and the diagram are of your own votes. ",
        element("a", { href: link("conflicts") }, "Lift the blind"),
        " to see everyone's.",
      ),
    element(
      "div",
      { class: "card" },
      element(
        "div",
        { class: "stats" },
        Object.entries(figures).map(([name, number]) => number !== undefined && stat(count(number), name)),
      ),
    ),
    element(
      "div",
      { class: "columns" },
      card(
        "Recall curve",
        recallCurve(shown, records),
        quiet("Records included against records read. The dashed line is a random order."),
        saving("curve", "Download the curve"),
      ),
      element("div", { class: "stack" }, card(title, element("p", {}, text)), team(status)),
    ),
    card(
      "PRISMA 2020 flow diagram",
      element("img", { class: "prisma", src: address("prisma"), alt: `The flow of the records: ${flow}.` }),
      quiet("The counts of the full-text stage are yours to fill in."),
      saving("prisma", "Download the diagram"),
    ),
  ];
}

function team({ reviewers, agreement, opened, records }) {
  const number = (name) => ({ name, number: true });
  const read = Object.entries(reviewers).map(([name, done]) => [name, count(done), percent(done / records)]);
  const pairs = agreement.map((pair) => [
    pair.reviewers.join(" and "),
    count(pair.records),
    percent(pair.agreed / pair.records),
    pair.kappa?.toFixed(2) ?? "–",
  ]);
  return card(
    "Reviewers",
    read.length ? table(["Reviewer", number("Read"), number("Share")], read) : quiet("Nobody has read a record yet."),
    pairs.length && table(["Pair", number("Both read"), number("Agreed"), number("Kappa")], pairs),
    opened && quiet(`The blind was lifted by ${opened}.`),
  );
}
