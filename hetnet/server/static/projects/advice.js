// The library's messages advise flags of the command line. Some have a control in the page; the rest is left out.

import { element } from "../dom.js";
import { sentence } from "../format.js";

const WHERE = "(under Files, “How the files are read”)";
const REWORDED = [
  [/Name (it|its format) with --from.*/s, "Remove it, or export its records in another format, such as RIS or CSV."],
  [/If the rows are triples, add --from.*/s, "Add a row of column names, such as id,text,label."],
  [/Say which: --label-separator (.+) for several, or.*/s, `Set “Between the labels in a cell” ${WHERE} to $1 for several, or to none for one.`],
  [/Say which: --missing .* for unlabelled, or --exact-labels/s, "Enter it as “Means no label”, or tick --exact-labels"],
  [/add --exact-labels/g, "tick --exact-labels"],
  [/--exact-labels/g, `“Take labels exactly as written” ${WHERE}`],
  [/--skip-bad/g, `“Skip records that cannot be read” ${WHERE}`],
  [/--encoding/g, `“Encoding” ${WHERE}`],
  [/^set by --column$/, "set by you"],
  [/^--label reads it as labels$/, "it can be learned, under Job"],
  [/--column (\S+)=(\w+)/g, `$1 read as “$2” ${WHERE}`],
  [/a label or two, or --embeddings/, "or a label or two"],
  [/--hide .+ takes it out/, "“Leave fields out” (under Job) takes it out"],
  [/Add --multi-label/, "Choose --multi-label"],
  [/--multi-label/g, "“Any number” of classes (under Job)"],
  [/--single-label/g, "“One” class for each record (under Job)"],
  [/^The target is ([^,]+)\.$/, "It labels the records of the type $1."],
  [/^Using the relation (.+) as the labels\.$/, "It learns from the field $1 too."],
  [/ hetnet inspect says which;.*/s, ""],
  [/the queue 'random'/g, "the queue “Random sample”"],
  [/^The entities to label/, "The records to label"],
  [/no entity has a label/, "no record has a label"],
  [/^Different records share an id, so they are now /, "Different records share an id. None is lost: the later ones are called "],
  // What is left can be done only in a terminal.
  [/(?:;|, or) (?:[^.;,'"]* )?--[a-z][^;]*?(?=\.(?: |$))/g, ""],
  [/(?<=\.) (?:(?!\. )[^'"])*?(?<=\s)--[a-z].*?\.(?= |$)/g, ""],
];
// These say what was chosen, and not that something is amiss.
const IS_PLAIN = /^(The target is [^,]+|Using the relation .+ as the labels)\.$/;

export const reworded = (text) => REWORDED.reduce((said, [flag, control]) => said.replace(flag, control), text);
export const advice = (text) => sentence(reworded(text));
export const noticeView = (text) => element("p", { class: IS_PLAIN.test(text) ? "quiet" : "warning" }, advice(text));
