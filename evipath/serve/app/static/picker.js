// A type-ahead over the classes, which may number tens of thousands.
import { get } from "./api.js";
import { field, fill, h, note, notify, number } from "./dom.js";
import { rememberNames } from "./state.js";

let pickers = 0;

export function classPicker(name, onPick) {
  const list = h("div", { id: `matches-${++pickers}`, role: "listbox", class: "matches", "aria-label": name, tabindex: -1 });
  let matches = [];
  let active = 0;
  let lookup;

  function draw(found) {
    matches = found;
    fill(list, matches.map((match, index) => h("div", {
      id: `${list.id}-${index}`, role: "option", "aria-selected": String(index === active), onclick: () => pick(match),
    }, match.name, h("small", {}, number(match.count)))), input.value && !matches.length && note("No class matches."));
    input.ariaExpanded = String(matches.length > 0);
    input.setAttribute("aria-activedescendant", matches.length ? `${list.id}-${active}` : "");
    if (matches.length) list.children[active].scrollIntoView({ block: "nearest" });
  }
  function close() {
    input.value = "";
    draw([]);
  }
  function pick(match) {
    input.blur();
    onPick(match.id);
  }
  async function search() {
    const typed = input.value;
    const found = typed ? await get("classes", { q: typed }).catch((error) => (notify(error.message, true), [])) : [];
    if (typed !== input.value) return;
    active = 0;
    draw(rememberNames(found));
  }
  async function onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && matches.length) {
      event.preventDefault();
      active = (active + step + matches.length) % matches.length;
      draw(matches);
    } else if (event.key === "Escape") input.blur();
    else if (event.key === "Enter") {
      event.preventDefault();
      await lookup; // A quick typist must not get the match for half of the word.
      if (matches.length) pick(matches[active]);
    }
  }
  const input = h("input", {
    role: "combobox", "aria-controls": list.id, "aria-expanded": "false", autocomplete: "off",
    placeholder: "Type part of a name", oninput: () => (lookup = search()), onkeydown: onKey, onblur: close,
  });
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return h("div", { class: "picker" }, field(name, input), list);
}
