// Papers: search and filter. The filters live in the address, so Back returns to them.
import { get, withQuery } from "./api.js";
import { behindNote, card, counted, empty, failure, field, fill, h, loading, noPapers, note, number, paperLink, percent } from "./dom.js";
import { classPicker } from "./picker.js";
import { chips, className, classesByName, state } from "./state.js";

const PAGE = 50;

function row(paper) {
  return h("li", { class: "result" },
    h("div", {}, paperLink(paper), note([paper.year, paper.snippet].filter(Boolean).join(" · "))),
    h("div", {}, paper.labels.length
      ? chips(paper.labels)
      : paper.predicted && h("span", { class: "chip guess" }, `Suggested: ${className(paper.predicted)}`,
        h("small", {}, percent(paper.confidence)))));
}

export async function papersView(root, query, signal) {
  if (!state.documents) return fill(root, noPapers());
  const results = h("div", { id: "results" }, loading());
  const option = (name) => ([value, text]) => h("option", { value, selected: value === query.get(name) }, text);
  const ids = new Set([...classesByName().map(({ id }) => id), query.get("class")].filter(Boolean));
  const classes = h("select", { name: "class", onchange: () => search() },
    [["", "All classes"], ...[...ids].map((id) => [id, className(id)])].map(option("class")));
  let timer;
  const form = h("form", { class: "toolbar", role: "search", onsubmit: (event) => event.preventDefault() },
    field("Search", h("input", {
      type: "search", name: "q", value: query.get("q"), placeholder: "Words of the title or abstract",
      oninput: () => {
        clearTimeout(timer);
        timer = setTimeout(search, 200);
      },
    })),
    field("Class", classes),
    state.class_count > state.classes.length && classPicker("Another class", (id) => {
      classes.add(new Option(className(id), id, false, true));
      search();
    }),
    field("Show", h("select", { name: "status", onchange: () => search() },
      [["all", "All papers"], ["labelled", "Labelled"], ["unlabelled", "Not labelled"]].map(option("status")))));

  function page({ total, papers }, offset) {
    if (!total) return empty("No paper matches", "Try fewer words, or another class.");
    const turn = (text, to) => h("button", {
      disabled: to < 0 || to >= total, onclick: () => search(to).then(() => scrollTo(0, 0)),
    }, text);
    return card(counted(total, "paper"), state.behind && behindNote(), h("ul", { class: "rows" }, papers.map(row)),
      total > PAGE && h("div", { class: "actions" }, turn("Previous", offset - PAGE),
        note(`${number(offset + 1)} to ${number(offset + papers.length)}`), turn("Next", offset + PAGE)));
  }

  let latest;
  async function search(offset = 0) {
    if (signal.aborted) return;
    const filters = (latest = { ...Object.fromEntries(new FormData(form)), offset });
    history.replaceState(null, "", withQuery("#/papers", filters));
    results.ariaBusy = true;
    const content = await get("papers", filters)
      .then((found) => page(found, offset), (error) => failure(error, () => search(offset)));
    if (filters === latest) fill(results, content).ariaBusy = false;
  }

  fill(root, h("h1", {}, "Papers"), form, results);
  await search(Number(query.get("offset")) || 0);
}
