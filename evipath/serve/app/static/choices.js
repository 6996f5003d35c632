// The buttons that give a paper its labels. Each carries its key as `aria-keyshortcuts`.
import { post } from "./api.js";
import { fill, h, meter, percent } from "./dom.js";
import { classPicker } from "./picker.js";
import { className, classesByName, state } from "./state.js";

export const DIGITS = 9;
let wantsSeveral;

export const keyButton = (key, text, attributes, ...more) =>
  h("button", { "aria-keyshortcuts": key, ...attributes },
    h("kbd", { "aria-hidden": "true" }, key ?? "·"), h("span", { class: "name" }, text), more);

export function listenForKeys(root, signal) {
  addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input:not([type=checkbox]), textarea, select")) return;
    if (event.key === "Enter" && event.target.matches("a, button, summary")) return;
    const control = [...root.querySelectorAll("[aria-keyshortcuts]")]
      .find((element) => element.ariaKeyShortcuts.toLowerCase() === event.key.toLowerCase());
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  }, { signal });
}

// Resolves, once the answer is stored, to the words that say so.
export async function storeAnswer(paper, action, labels = []) {
  await post("label", { id: paper.id, labels, action });
  return { none: "Saved: none of these.", skip: "Skipped.", clear: "Labels removed." }[action]
    ?? `Saved: ${labels.map(className).join(", ")}.`;
}

// With few classes each keeps its digit from paper to paper; with many, the likeliest come first.
function offeredClasses(paper) {
  const ids = state.class_count <= DIGITS
    ? classesByName().map(({ id }) => id)
    : [...paper.labels, ...[...paper.predicted, ...state.classes].map(({ id }) => id)];
  return new Set([...[...new Set(ids)].slice(0, DIGITS), ...paper.labels]);
}

export function classChoices(paper, onChosen) {
  const confidences = new Map(paper.predicted.map(({ id, confidence }) => [id, confidence]));
  const offered = offeredClasses(paper);
  const chosen = new Set(paper.labels);
  const list = h("div", { class: "choices" });
  const several = h("input", {
    type: "checkbox", checked: chosen.size > 1 || (wantsSeveral ?? state.several),
    onchange: () => {
      wantsSeveral = several.checked;
      draw();
    },
  });
  function choose(id, keepFocus = false) {
    if (!several.checked) return onChosen([id]);
    if (!chosen.delete(id)) chosen.add(id);
    const focused = [...list.children].indexOf(document.activeElement);
    draw();
    if (keepFocus) list.children[focused]?.focus();
  }
  function draw() {
    fill(list, [...offered].map((id, index) => keyButton(index < DIGITS ? String(index + 1) : null, className(id), {
      class: id === paper.predicted[0]?.id ? "choice suggested" : "choice",
      "aria-pressed": String(chosen.has(id)),
      // A click with no pointer came from Space or Enter, by someone who moves with Tab.
      onclick: (event) => choose(id, event.isTrusted && event.detail === 0),
    }, confidences.has(id) && [h("small", {}, percent(confidences.get(id))), meter(confidences.get(id))])),
    several.checked && keyButton("Enter", "Save the chosen labels", {
      class: "primary", disabled: !chosen.size, onclick: () => onChosen([...chosen]),
    }));
  }
  const picker = state.class_count > DIGITS && classPicker("Find another class (press /)", (id) => {
    offered.add(id);
    chosen.delete(id);
    choose(id);
  });
  if (picker) picker.querySelector("input").setAttribute("aria-keyshortcuts", "/");
  draw();
  return [list, picker, h("label", { class: "check" }, several, "Several labels for a paper")];
}
