// One paper: its labels, which can be changed, its evidence and its whole explanation.
import { get, withQuery } from "./api.js";
import { classChoices, listenForKeys, storeAnswer } from "./choices.js";
import { behindNote, card, fill, h, note, notify } from "./dom.js";
import { linkedCard, reasonsCard, textCard } from "./evidence.js";
import { chips, refreshState, rememberNames, state } from "./state.js";

export async function paperView(root, query, signal) {
  const paper = await get("paper", { id: query.get("id") });
  rememberNames(paper.predicted);
  const aside = h("aside");

  async function answer(kind, labels = []) {
    let saved;
    try {
      saved = await storeAnswer(paper, kind, labels);
    } catch (error) {
      return notify(`Not saved. ${error.message}`, true);
    }
    notify(saved);
    paper.labels = labels;
    drawLabels();
    await refreshState();
  }
  function drawLabels() {
    const labelled = paper.labels.length > 0;
    fill(aside, card("Labels", labelled ? h("p", { id: "stored" }, chips(paper.labels)) : note("This paper has no label."),
      classChoices(paper, (labels) => answer("label", labels)),
      labelled && h("div", { class: "actions" }, h("button", { onclick: () => answer("clear") }, "Remove the labels")),
      state.behind && behindNote()));
  }

  const explanation = withQuery("/app/explanation", { id: paper.id });
  const newTab = (text, href) => h("a", { href, target: "_blank", rel: "noopener" }, text);
  drawLabels();
  fill(root,
    h("div", { class: "desk" },
      textCard(paper, paper.browser_url && newTab("Open in Neo4j Browser", paper.browser_url)), aside,
      h("div", { class: "columns" }, reasonsCard(paper), linkedCard(paper))),
    paper.predicted.length > 0 && card("Full explanation", note(newTab("Open in a new tab", explanation)),
      h("iframe", { src: explanation, title: "Full explanation" })));
  listenForKeys(root, signal);
}
