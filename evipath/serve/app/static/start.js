// Start: add exports, read what was found, name the classes.
import { post } from "./api.js";
import { action, card, counted, failure, field, fill, h, loading, note, number } from "./dom.js";
import { classesByName, refreshState, state } from "./state.js";

function uploadCard(changed) {
  const outcome = h("div");
  async function upload(files, skipBad = false) {
    if (!files.length || input.disabled) return;
    const form = new FormData();
    for (const file of files) form.append("files", file);
    if (skipBad) form.append("skip_bad", "true");
    fill(outcome, loading(`Reading ${counted(files.length, "file")}…`));
    input.disabled = true;
    try {
      const { report } = await post("upload", form);
      await changed();
      fill(outcome, h("h3", {}, "What was found"), h("pre", { id: "report", role: "status" }, report));
    } catch (error) {
      fill(outcome, failure(error),
        !skipBad && h("button", { onclick: () => upload(files, true) }, "Try again without the faulty records"));
    }
    input.disabled = false;
    input.value = "";
  }
  const input = h("input", { type: "file", multiple: true, class: "unseen", onchange: () => upload([...input.files]) });
  const target = h("label", {
    class: "drop",
    ondragover: () => target.classList.add("over"),
    ondragleave: () => target.classList.remove("over"),
    ondrop: (event) => {
      target.classList.remove("over");
      upload([...event.dataTransfer.files]);
    },
  }, input, h("b", {}, "Drop exports here, or choose files"),
  h("span", { class: "note" }, "Web of Science, Scopus, PubMed, OpenAlex, RIS, BibTeX, CSV and more"));
  return card("1. Add papers", target, outcome);
}

function classesCard(named, changed) {
  const outcome = h("div");
  const names = h("textarea", { rows: 4, required: true, placeholder: "Relevant\nNot relevant" });
  async function add(event) {
    event.preventDefault();
    try {
      await post("classes", { names: names.value.split("\n").map((name) => name.trim()).filter(Boolean) });
      names.value = "";
      fill(outcome);
      await changed();
    } catch (error) {
      fill(outcome, failure(error));
    }
  }
  return card("2. Name the classes", named,
    h("form", { onsubmit: add }, field("New classes, one on each line", names), h("button", {}, "Add classes")), outcome);
}

export function startView(root) {
  const named = h("div", { id: "classes" });
  const onward = h("div");
  function draw() {
    const unlisted = state.class_count - state.classes.length;
    fill(named, classesByName().map(({ name, count }) => h("span", { class: "chip" }, name, h("small", {}, number(count)))),
      unlisted > 0 && note(`and ${number(unlisted)} more`),
      !state.class_count && note("The classes are the groups that you want the papers sorted into."));
    fill(onward, state.documents && state.class_count
      ? [h("p", {}, `${counted(state.documents, "paper")}, ${counted(state.links, "link")} and `
        + `${counted(state.class_count, "class", "classes")} are ready.`), action("Start labelling", "#/label")]
      : note("Once there are papers and classes, you label a few and evipath suggests the rest."));
  }
  const changed = () => refreshState().then(draw);
  draw();
  fill(root, h("div", { class: "narrow" }, h("h1", {}, "Sort your papers, and see why"),
    uploadCard(changed), classesCard(named, changed), card("3. Label", onward)));
}
