// A record as a screener reads it: the whole abstract, in its parts, with the team's words marked.

import { element } from "../dom.js";
import { sentence } from "../format.js";

const PART =
  /(?:^|(?<=[.?!)\]]\s))([A-Z][A-Z ,&/]{3,45}|Backgrounds?|Objectives?|Aims?|Purpose|Methods?|Design|Results|Conclusions?):\s/g;
const PAST = { include: "Included", exclude: "Excluded", maybe: "Maybe" };
const TONES = { include: "tag", exclude: "tag against", maybe: "tag warn" };

export const voteInWords = ({ decision, reason }) => PAST[decision] + (reason ? ` (${reason})` : "");

export function paperView({ fields, name }, { words_for: wanted = "", words_against: unwanted = "" } = {}) {
  const mark = marker({ for: wanted, against: unwanted });
  const { authors, journal, year, volume, issue, pages, doi, pmid, abstract, keywords } = fields;
  const source = [journal, year, volume && volume + (issue && `(${issue})`), pages].filter(Boolean).join(", ");
  const links = [
    doi && outside(`https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`, `DOI ${doi}`),
    pmid && outside(`https://pubmed.ncbi.nlm.nih.gov/${encodeURIComponent(pmid)}/`, `PubMed ${pmid}`),
  ];
  return [
    element("h2", { dir: "auto" }, mark(name)),
    (authors || source) &&
      element("p", { class: "quiet", dir: "auto" }, authors, authors && source && element("br"), source),
    abstract ? parts(abstract, mark) : element("p", { class: "quiet" }, "This record has no abstract."),
    keywords && element("p", { class: "quiet", dir: "auto" }, element("b", {}, "Keywords: "), mark(keywords)),
    (doi || pmid) && element("p", { class: "row quiet" }, links),
  ];
}

export function votesView(votes) {
  const row = (vote) =>
    element(
      "li",
      { dir: "auto" },
      element("b", {}, vote.reviewer),
      vote.settles ? " settled it: " : " ",
      element("span", { class: TONES[vote.decision] }, voteInWords(vote)),
      vote.note && element("p", {}, vote.note),
    );
  return votes.map(row);
}

const outside = (href, text) => element("a", { href, target: "_blank", rel: "noreferrer" }, text);

function parts(abstract, mark) {
  const [lead, ...rest] = abstract.split(PART);
  const paragraph = (text, heading) =>
    element(
      "p",
      { class: "abstract", dir: "auto" },
      heading && element("b", {}, `${sentence(heading.toLowerCase())}: `),
      mark(text),
    );
  return [lead.trim() && paragraph(lead), rest.map((text, place) => place % 2 && paragraph(text, rest[place - 1]))];
}

/** Each list is parted by commas. A word also marks those that start with it. */
function marker(lists) {
  const escaped = (word) =>
    word
      .trim()
      .replace(/\*$/, "")
      .replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");
  const groups = Object.entries(lists).map(([side, list]) => {
    const words = list
      .split(/[,;\n]/)
      .map(escaped)
      .filter(Boolean);
    return `(?<${side}>${words.sort((a, b) => b.length - a.length).join("|") || "(?!)"})`;
  });
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}])(?:${groups.join("|")})\\p{L}*`, "giu");
  return (text) => {
    let done = 0;
    const pieces = [...text.matchAll(pattern)].map(({ 0: word, index, groups: found }) => {
      const [before, side] = [text.slice(done, index), found.for ? "for" : "against"];
      done = index + word.length;
      return [before, element("mark", { class: side, title: `A word ${side} including` }, word)];
    });
    return [pieces, text.slice(done)];
  };
}
