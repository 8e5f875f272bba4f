// Sending files, one after another, each with its progress or the cause of its refusal.

import { request } from "../api.js";
import { button, element, fill } from "../dom.js";
import { bytes } from "../format.js";
import { state } from "../store.js";
import { advice } from "./advice.js";

let underWay = 0;

addEventListener("beforeunload", (event) => underWay && event.preventDefault());

/** `list` shows the uploads. send(files, address) resolves to the answers for those that arrived. */
export function uploader() {
  const list = element("ul", { class: "uploads" });
  let queue = Promise.resolve();

  async function send(files, address) {
    for (const failure of list.querySelectorAll(".failure")) failure.remove();
    const answers = files.map((file) => {
      const start = enlist(list, file, address(file));
      return (queue = queue.then(start));
    });
    return (await Promise.all(answers)).filter(Boolean);
  }

  return { list, send };
}

/** Adds the file's row, and gives the function that sends it. */
function enlist(list, file, address) {
  const cancelling = new AbortController();
  const progress = element("progress", { "aria-label": `Sending ${file.name}`, max: 1, value: 0 });
  const cancel = button("Cancel", () => cancelling.abort(), { class: "link", "aria-label": `Cancel ${file.name}` });
  const row = element("li", {}, element("span", { dir: "auto" }, file.name), progress, cancel);
  list.append(row);
  cancelling.signal.onabort = () => row.remove();
  underWay++;
  return async () => {
    try {
      await check(file);
      cancelling.signal.throwIfAborted();
      const options = { body: file, signal: cancelling.signal, onShare: (share) => (progress.value = share) };
      const answer = await (await request(address, options, postWithProgress)).json();
      row.remove();
      return answer;
    } catch (error) {
      const why = advice(error.message.replace(`${file.name}: `, ""));
      const cause = element("p", { role: "alert" }, element("b", {}, file.name), ` was not added. ${why}`);
      fill(row, cause, button("Close", () => row.remove(), { class: "link" })).className = "failure";
    } finally {
      underWay--;
    }
  };
}

async function check(file) {
  const most = state.server.upload_bytes;
  if (file.size > most) throw new Error(`It has ${bytes(file.size)}, and this server takes up to ${bytes(most)} a file.`);
  // A dropped folder looks like a file until it is read, and would pass for a cut connection.
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error("It cannot be read. If it is a folder, add the files in it.");
  });
}

/** fetch cannot tell how much it has sent. */
function postWithProgress(address, { body, signal, onShare }) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open("POST", address);
    sending.setRequestHeader("Content-Type", "application/octet-stream");
    sending.upload.onprogress = ({ loaded, total }) => onShare(loaded / (total || 1));
    sending.onload = () => resolve(new Response(sending.responseText, { status: sending.status }));
    sending.onerror = () => reject(new Error());
    sending.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => sending.abort());
    sending.send(body);
  });
}
