// The project's files, and what was read from them.

import { button, element, fill, heading, table } from "../dom.js";
import { bytes, count } from "../format.js";
import { link } from "../frame/address.js";
import { confirm } from "../frame/dialogs.js";
import { attempt, say } from "../frame/messages.js";
import { changeProject, lookAtProject } from "../frame/project.js";
import { state, watch, watchPart } from "../store.js";
import { FORMATS, fileButton, takeDrops } from "./choosing.js";
import { optionsView } from "./options.js";
import { contentsView, summaryView } from "./reading.js";
import { uploader } from "./uploads.js";
import { restartWarning, workCard } from "./work.js";

const address = (name) => `files?${new URLSearchParams({ name })}`;
/** What was read from other files than those listed would mislead. */
const reading = ({ project, reading }) => (project.is_read && project.files.length ? reading : null);

export function create(root) {
  const uploads = uploader();
  const next = element("a", { class: "button primary", href: link("job") }, "Next: choose the job");
  const [summary, contents] = [element("div", { class: "card" }), element("div", { class: "card" })];
  const listed = element("div", { class: "files" });
  const limit = `Up to ${bytes(state.server.upload_bytes)} a file.`;
  const invitation = element("h2");
  const choose = fileButton("Choose files", add, { multiple: true });
  const drop = element("div", {}, invitation, element("p", { class: "quiet" }, FORMATS, " ", limit), choose);
  const options = optionsView();
  const work = workCard(({ files, is_read: isRead }) => files.length && !isRead);

  async function add(files) {
    const before = state.project.files.length;
    const arrived = await uploads.send(files, ({ name }) => `api/${address(name)}`);
    if (!arrived.length) return;
    await lookAtProject();
    if (state.project.files.length - before < arrived.length) say("A file that the project already has counts once.");
  }

  function drawStage() {
    const { files, job } = state.project;
    const title = files.length ? "Drop more files here" : "Drop your records here";
    if (invitation.textContent !== title) invitation.textContent = title;
    drop.className = files.length ? "drop more" : "drop empty";
    choose.classList.toggle("primary", !files.length);
    listed.hidden = options.hidden = !files.length;
    next.hidden = Boolean(job) || !reading(state);
  }

  const card = element("div", { class: "card" }, listed, uploads.list, drop, restartWarning());
  fill(root, heading("Files", null, next), work, summary, card, contents, options);
  takeDrops(root, add);
  drawStage();
  watch(null, drawStage);
  watchPart(reading, (read) => {
    fill(summary, read && summaryView(read)).hidden = !read;
    fill(contents, read && contentsView(read)).hidden = !read;
  });
  watchPart(
    () => [state.project.files, reading(state)?.files],
    ([files, read]) => fill(listed, fileTable(files, read ?? [], choose)),
  );
}

function fileTable(files, read, afterwards) {
  const remove = attempt(async (name) => {
    const help = "Its records leave the project. Decisions on them are kept, and count again if you add it back.";
    if (!(await confirm({ title: `Remove ${name}?`, help, action: "Remove", danger: true }))) return;
    await changeProject("DELETE", address(name));
    afterwards.focus();
  });
  const rows = files.map(({ name, size }) => {
    const { format, records } = read.find((file) => file.name === name) ?? {};
    const facts = element("span", { class: "quiet" }, [format, bytes(size)].filter(Boolean).join(" · "));
    const action = button("Remove", () => remove(name), { class: "link", "aria-label": `Remove ${name}` });
    return [[element("bdi", {}, name), " ", facts], records == null ? "–" : count(records), action];
  });
  const unseen = element("span", { class: "unseen" }, "Actions");
  return table(["File", { name: "Records", number: true }, { name: unseen, number: true }], rows);
}
