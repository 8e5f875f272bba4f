// The quality report.

import { element, fill, heading } from "../dom.js";

export function create(root) {
  const frame = element("iframe", { id: "report", class: "card", title: "The quality report" });
  const save = element("a", { class: "button", href: "report", download: "report.html" }, "Save this report");
  fill(root, heading("Quality", null, save), frame);
  return { show: () => frame.contentWindow.location.replace("report") };
}
