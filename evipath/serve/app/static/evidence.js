// A paper's text with its evidence marked, the reasons in a list, and the linked papers.
import { card, h, note, number, paperLink } from "./dom.js";
import { chips } from "./state.js";

const SHOWN_LINKS = 6;
const side = (weight) => (weight > 0 ? "for" : "against");

function marked(text, highlights) {
  const weights = new Map(highlights.filter(({ word }) => word).map(({ word, weight }) => [word.toLowerCase(), weight]));
  if (!weights.size) return text;
  const strongest = Math.max(...[...weights.values()].map(Math.abs)) || 1;
  // Chinese, Japanese and Thai put no spaces between words, so only other letters end a match.
  const letter = "[[\\p{L}\\p{N}]--[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]]";
  const words = [...weights.keys()].sort((a, b) => b.length - a.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  return text.split(new RegExp(`(?<!${letter})(${words.join("|")})(?!${letter})`, "iv")).map((part, index) => {
    const weight = index % 2 && weights.get(part.toLowerCase());
    if (!weight) return part;
    return h("mark", { class: side(weight), style: { "--strength": 0.1 + (0.3 * Math.abs(weight)) / strongest } }, part);
  });
}

export function textCard(paper, ...footer) {
  const authors = [paper.authors ?? []].flat();
  const byline = authors.slice(0, 6).join("; ") + (authors.length > 6 ? " and others" : "");
  const best = paper.predicted[0];
  return h("article", { class: "card", "data-id": paper.id },
    h("h1", { dir: "auto" }, marked(paper.title || paper.id, paper.highlights)),
    note([byline, paper.venue, paper.year].filter(Boolean).join(" · ")),
    paper.abstract
      ? h("p", { class: "abstract", dir: "auto" }, marked(paper.abstract, paper.highlights))
      : note("This paper has no abstract."),
    h("footer", {}, best && paper.highlights.length > 0 && note("Words that speak ",
      h("mark", { class: "for" }, "for"), " and ", h("mark", { class: "against" }, "against"), " ", h("b", {}, best.name)),
    footer));
}

export function reasonsCard({ evidence, predicted }) {
  if (!evidence.length || !predicted.length) {
    return card("Evidence", note("None yet. It appears once evipath has learnt from a few of your labels."));
  }
  const strongest = Math.max(...evidence.map(({ weight }) => Math.abs(weight))) || 1;
  return card(`Why ${predicted[0].name}?`, h("ul", { class: "rows" }, evidence.map(({ text, weight, paths }) =>
    h("li", { class: `reason ${side(weight)}` },
      h("span", { class: "meter", role: "img", "aria-label": side(weight), style: { "--share": Math.abs(weight) / strongest } }),
      h("div", {}, weight < 0 && h("small", {}, "Against: "), paths.length
        ? h("details", {}, h("summary", {}, text), h("ul", {}, paths.map((path) => h("li", {}, paperLink(path)))))
        : text)))));
}

export function linkedCard({ linked }) {
  const rows = (papers) => h("ul", { class: "rows" }, papers.map((paper) =>
    h("li", {}, h("small", {}, `${paper.relation} `), paperLink(paper), " ", chips(paper.labels))));
  const rest = linked.slice(SHOWN_LINKS);
  return card("Linked papers",
    linked.length ? rows(linked.slice(0, SHOWN_LINKS)) : note("It cites no paper of this collection, and none cites it."),
    rest.length > 0 && h("details", {}, h("summary", {}, `${number(rest.length)} more`), rows(rest)));
}
