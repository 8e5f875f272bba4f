// What a screening's reviewers share: the topic, words to mark, the target, and how they work together.

import { button, element, field, fill, heading } from "../dom.js";
import { attempt, say } from "../frame/messages.js";
import { checking } from "./state.js";
import { change, lookAtStatus, setMode, share } from "./stopping.js";

const MODES = {
  blind: ["Blind", "Each reads by themselves, and sees nobody else's votes."],
  open: ["Open", "Each reads by themselves, with the others' votes and the conflicts in sight."],
  together: ["Together", "The reviewers split the reading, and share one order."],
};

export function create(root) {
  const text = (rows) => element("textarea", { rows, maxlength: 5000, dir: "auto" });
  const inputs = {
    topic: text(3),
    words_for: text(2),
    words_against: text(2),
    recall: element("input", { type: "number", min: 50, max: 100, step: "any", required: true }),
  };
  const paper = element("input", { type: "text", required: true, maxlength: 2000, dir: "auto" });
  const modes = Object.keys(MODES).map((value) => element("input", { type: "radio", name: "mode", value }));
  const importing = element("section", { class: "card", hidden: true });
  const isEdited = (input) => input.value !== input.defaultValue;

  function draw() {
    const { status } = checking();
    if (!status) return;
    const values = { ...status, recall: String(parseFloat(share(status.stopping.recall))) };
    for (const [name, input] of Object.entries(inputs)) {
      if (!isEdited(input)) input.value = values[name];
      input.defaultValue = values[name];
    }
    for (const input of modes) input.checked = input.value === status.mode;
    importing.hidden = !status.importable;
  }

  /** Only what was edited is sent, so a colleague's change to the rest stays. */
  async function save() {
    const edited = Object.entries(inputs).filter(([, input]) => isEdited(input));
    const values = edited.map(([name, { value }]) => [name, name === "recall" ? value / 100 : value]);
    if (!(await change("settings", Object.fromEntries(values)))) return;
    for (const [, input] of edited) input.defaultValue = input.value;
    say("Saved.");
  }

  async function addKnown() {
    if (!(await change("known", { paper: paper.value }))) return;
    say(`Included: ${paper.value}`);
    paper.value = "";
  }

  const drawing = (action) => attempt(() => action().finally(draw));
  const form = (title, action, label, ...fields) => {
    const onsubmit = (event) => {
      event.preventDefault();
      drawing(action)();
    };
    return element(
      "form",
      { class: "card", onsubmit },
      element("h2", {}, title),
      fields,
      element("button", { class: "primary" }, label),
    );
  };
  const option = (input) => {
    const [name, help] = MODES[input.value];
    return element(
      "label",
      { class: "option" },
      input,
      element("span", {}, element("b", {}, name), element("br"), element("span", { class: "quiet" }, help)),
    );
  };
  const marking = "Parted by commas. They are marked in the text, and do not change the order.";
  const taking = drawing(async () => (await change("import")) && say("The files' decisions now count."));
  fill(
    importing,
    element("h2", {}, "The files hold decisions"),
    element("p", {}, "They do not count unless you take them over. Those without a name become yours."),
    button("Take them over", taking),
  );
  const what = form(
    "What is sought",
    save,
    "Save",
    field("Topic", inputs.topic, "A sentence or more, in the words of the abstracts. It guides the order."),
    field("Words that speak for including", inputs.words_for, marking),
    field("Words that speak against", inputs.words_against),
    field("Recall to stop at (%)", inputs.recall, "The share of the relevant records that must be found."),
  );
  const choices = element("fieldset", {}, element("legend", { class: "unseen" }, "Way of working"), modes.map(option));
  const how = form(
    "Several reviewers",
    () => setMode(modes.find(({ checked }) => checked).value),
    "Work this way",
    choices,
  );
  const known = form(
    "A paper that you know is relevant",
    addKnown,
    "Include it",
    field("Its DOI, PMID or title", paper, "It counts for every reviewer."),
  );
  fill(
    root,
    heading("Criteria", "These hold for every reviewer."),
    element("div", { class: "columns" }, what, element("div", { class: "stack" }, how, known, importing)),
  );
  const show = () => lookAtStatus().then(draw);
  return { show, refresh: show };
}
