// Download: the collection in each export format.
import { request, withQuery } from "./api.js";
import { card, failure, fill, h, loading, noPapers, note } from "./dom.js";
import { state } from "./state.js";

const USES = {
  csv: "For spreadsheets, R and Python", tsv: "A table with tabs between the columns", xlsx: "For Excel",
  ris: "For Zotero, EndNote and Mendeley", bib: "For LaTeX and JabRef", jsonl: "For programs: one paper on each line",
  json: "For programs", parquet: "For data frames and warehouses", graphml: "The network, for Gephi and Cytoscape",
  gexf: "The network, for Gephi",
};

export function downloadView(root) {
  if (!state.documents) return fill(root, noPapers());
  const outcome = h("div");
  // Fetched rather than linked, so that a failure shows as a message and not as a broken file.
  async function download(format, ending) {
    fill(outcome, loading("Preparing the file…"));
    try {
      const href = URL.createObjectURL(await (await request(withQuery("/app/download", { format }))).blob());
      h("a", { href, download: `${state.name}.${ending}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
      fill(outcome, h("p", { class: "good", role: "status" }, "The file is in your downloads."));
    } catch (error) {
      fill(outcome, failure(error));
    }
  }
  const buttons = state.formats.map((format) => {
    const ending = format.replace(/^\./, "");
    return h("button", { class: "format", onclick: () => download(format, ending) },
      h("b", {}, ending.toUpperCase()), h("small", {}, USES[ending]));
  });
  fill(root, h("div", { class: "narrow" }, h("h1", {}, "Download"),
    card("Choose a format", note("The file holds the papers with your labels, and suggestions for the others."),
      h("div", { class: "formats" }, buttons), outcome)));
}
