// What the server last said of the collection, shared by the views.
import { get } from "./api.js";
import { counted, fill, h, number } from "./dom.js";

export const state = {};
const names = new Map();

export function rememberNames(classes) {
  for (const { id, name } of classes) names.set(id, name);
  return classes;
}

export const className = (id) => names.get(id) ?? id;
export const chips = (ids) => ids.map((id) => h("span", { class: "chip" }, className(id)));
export const classesByName = () =>
  state.classes.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));

export async function refreshState() {
  Object.assign(state, await get("state"));
  rememberNames(state.classes);
  fill(document.getElementById("collection"), h("b", {}, state.name),
    ` ${number(state.labelled)} of ${counted(state.documents, "paper")} labelled`);
}
