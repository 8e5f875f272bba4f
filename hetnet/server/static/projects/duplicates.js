// Pairs of records that may be one work, to settle one at a time.

import { download, post } from "../api.js";
import { button, element, empty, fill, heading } from "../dom.js";
import { count, sentence } from "../format.js";
import { go, link } from "../frame/address.js";
import { loader } from "../frame/loader.js";
import { oneAtATime, say } from "../frame/messages.js";
import { state, watchPart } from "../store.js";
import { comparison } from "./differences.js";
import { keysOf, pairList } from "./pairs.js";
import { restartWarning } from "./work.js";

const LISTS = { doubtful: "Doubtful", merged: "Merged", parted: "Kept apart" };
const VERDICTS = { same: "the same work", different: "different works" };
const FILES = { ris: "RIS", bib: "BibTeX", xlsx: "Excel" };

function savingView() {
  const save = oneAtATime(async (format) => {
    say("Preparing the file…");
    await download(`api/duplicates/download?format=${format}`);
    say("Saved.");
  });
  const buttons = Object.entries(FILES).map(([format, name]) => button(`Save as ${name}`, () => save(format)));
  const help = element("p", { class: "quiet" }, "One record of each work, completed from its duplicates.");
  return element("div", { class: "card stack" }, element("h2", {}, "Without duplicates"), help, element("div", { class: "row" }, buttons));
}

export function create(root) {
  const panel = element("div", { class: "card" });
  const load = loader(panel);
  const history = [];
  let list;
  let place = 0;
  let pair = null;

  async function turnTo(wanted) {
    pair = null;
    place = Math.max(0, Math.min(wanted, list.total ?? 0));
    if (panel.contains(document.activeElement)) root.querySelector("h1").focus();
    const [asked, at] = [list, place];
    await load(() => asked.at(at), (found) => ((pair = found) ? pairView() : endView()));
    if (!root.hidden) root.scrollIntoView();
  }

  async function give(judged, verdict) {
    await post("duplicates/verdict", { keys: keysOf(judged), verdict }, { repeat: true });
    Object.assign(judged, { verdict, judged: true });
  }

  const judge = oneAtATime(async (verdict) => {
    const step = { list, place, pair, before: pair.verdict };
    await give(pair, verdict);
    history.push(step);
    say(`Marked as ${VERDICTS[verdict]}: ${step.pair.first.title}`);
    if (list === step.list) await turnTo(step.place + 1);
  });

  // The second half of a double click would settle the next pair unseen.
  const press = (verdict) => (event) => event.detail < 2 && judge(verdict);

  const undo = oneAtATime(async () => {
    const step = history.at(-1);
    if (!step) return say("There is nothing to undo.");
    await give(step.pair, step.before);
    history.pop();
    say(`Undone: ${step.pair.first.title}`);
    await turnTo(step.place);
  });

  function pairView() {
    const verdict = pair.verdict && element("span", { class: "tag" }, `Marked as ${VERDICTS[pair.verdict]}`);
    const steps = [
      button("Previous", () => turnTo(place - 1), { disabled: !place }),
      button("Next", () => turnTo(place + 1)),
    ];
    const verdicts = [
      button("Same work", press("same"), { key: "S", class: "primary" }),
      button("Different works", press("different"), { key: "D", class: "primary" }),
      button("Undo", undo, { key: "U" }),
    ];
    return [
      element("div", { class: "row" }, element("h2", {}, `Pair ${count(place + 1)} of ${count(list.total)}`), verdict),
      element("p", { class: "quiet" }, sentence(pair.reason)),
      comparison(pair),
      element("div", { class: "spread verdicts" }, [verdicts, steps].map((row) => element("div", { class: "row" }, row))),
    ];
  }

  function endView() {
    const open = list.status === "doubtful" ? list.pairs.filter(({ verdict }) => !verdict) : [];
    const again = button("Go back to them", () => turnTo(list.pairs.indexOf(open[0])));
    const onward = !state.project.job && element("a", { class: "button primary", href: link("job") }, "Next: choose the job");
    const back = history.length ? button("Undo", undo, { key: "U" }) : place && button("Previous", () => turnTo(place - 1));
    if (open.length) return empty("That was the last pair", `${count(open.length)} not settled: their records stay apart.`, again, onward);
    if (list.status === "doubtful") return empty("No doubtful pair is left", null, back, onward);
    return empty(list.total ? "That was the last pair" : "There are no such pairs", null, back);
  }

  const chips = Object.keys(LISTS).map((status) => button("", () => go("duplicates", { status }), { value: status }));
  watchPart(
    ({ reading }) => reading?.duplicates,
    (counts) => counts && chips.forEach((chip) => fill(chip, `${LISTS[chip.value]} (${count(counts[chip.value])})`)),
  );

  let begunAt;
  /** What the lists are made from, but for the verdicts. */
  const source = () => JSON.stringify([state.project.files, state.project.options, state.project.is_read]);
  function show(parameters) {
    const status = Object.hasOwn(LISTS, parameters.get("status")) ? parameters.get("status") : "doubtful";
    for (const chip of chips) chip.setAttribute("aria-pressed", chip.value === status);
    if (status !== list?.status || source() !== begunAt) {
      [list, place, begunAt] = [pairList(status), 0, source()];
      history.length = 0;
    }
    return turnTo(place);
  }

  const lists = element("div", { class: "chips", role: "group", "aria-label": "Pairs to show" }, chips);
  fill(root, heading("Duplicates", "Records of one work count as one. Doubtful pairs stay apart until you settle them.", lists), restartWarning(), panel, savingView());
  const when = () => pair !== null;
  const keys = [
    { keys: ["s"], label: "The same work", run: () => judge("same"), when },
    { keys: ["d"], label: "Different works", run: () => judge("different"), when },
    { keys: ["u"], label: "Undo", run: undo },
    { keys: ["ArrowLeft"], label: "The previous pair", run: () => turnTo(place - 1) },
    { keys: ["ArrowRight"], label: "The next pair", run: () => turnTo(place + 1), when },
  ];
  return { show, keys };
}
