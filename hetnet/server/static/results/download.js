// The results and the model, as files.

import { download } from "../api.js";
import { button, element, fill, heading } from "../dom.js";
import { attempt } from "../frame/messages.js";

const FORMATS = { csv: "CSV", tsv: "TSV", jsonl: "JSON Lines", ttl: "Turtle", hetnet: "The model in use" };

export function create(root) {
  const save = ([format, name]) => button(name, attempt(() => download(`api/download?format=${format}`)));
  fill(root, heading("Download"), element("div", { class: "row" }, Object.entries(FORMATS).map(save)));
}
