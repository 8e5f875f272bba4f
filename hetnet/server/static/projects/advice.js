// The library's messages advise flags of the command line. These have a control in the page.

import { sentence } from "../format.js";

const WHERE = "(under Files, “How the files are read”)";
const CONTROLS = [
  [/Name (it|its format) with --from.*/s, "Remove it, or export its records in another format, such as RIS or CSV."],
  [/--skip-bad/g, `“Skip records that cannot be read” ${WHERE}`],
  [/--encoding/g, `“Encoding” ${WHERE}`],
  [/--column (\S+)=(\w+)/g, `$1 read as “$2” ${WHERE}`],
  [/a label or two, or --embeddings/, "or a label or two"],
  [/--multi-label/g, "“Any number” of classes (under Job)"],
  [/--single-label/g, "“One” class for each record (under Job)"],
];

export const advice = (text) => sentence(CONTROLS.reduce((said, [flag, control]) => said.replace(flag, control), text));
