// The two ways to hand files over: the browser's chooser, and dropping them.

import { button, element } from "../dom.js";
import { attempt } from "../frame/messages.js";

const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");

// A file dropped beside its place would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => hasFiles(event) && event.preventDefault());

export function fileButton(label, onFiles, { multiple = false, accept, ...attributes } = {}) {
  const input = element("input", { type: "file", multiple, accept });
  input.onchange = attempt(() => {
    const files = [...input.files];
    // The same file may be chosen again, once it is mended.
    input.value = "";
    return files.length && onFiles(files);
  });
  return button(label, () => input.click(), attributes);
}

/** While the view is on screen, files may be dropped anywhere on the page. */
export function takeDrops(root, onFiles) {
  const over = (wanted) => root.classList.toggle("dropping", wanted);
  addEventListener("dragover", (event) => over(hasFiles(event)));
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || over(false));
  addEventListener("drop", ({ dataTransfer }) => {
    over(false);
    if (!root.hidden && dataTransfer.files.length) attempt(onFiles)([...dataTransfer.files]);
  });
}

export const FORMATS =
  "Exports from PubMed, Scopus, Web of Science, Embase, Zotero or EndNote; RIS, BibTeX or MARC; CSV or Excel; RDF.";
