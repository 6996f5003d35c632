// Label: one paper after another, into all classes or screening for one.
import { get, pause, post, withQuery } from "./api.js";
import { lineChart } from "./charts.js";
import { classChoices, keyButton, listenForKeys, storeAnswer } from "./choices.js";
import { action, behindNote, card, empty, failure, field, fill, h, loading, noPapers, note, notify, number } from "./dom.js";
import { linkedCard, reasonsCard, textCard } from "./evidence.js";
import { classPicker } from "./picker.js";
import { className, classesByName, refreshState, rememberNames, state } from "./state.js";

function taskBar(find) {
  const go = (id) => (location.hash = withQuery("#/label", { find: id }));
  const ids = new Set([...classesByName().map(({ id }) => id), find].filter(Boolean));
  return h("div", { class: "toolbar" },
    field("Task", h("select", { onchange: (event) => go(event.target.value) },
      h("option", { value: "" }, "Sort papers into classes"),
      [...ids].map((id) => h("option", { value: id, selected: id === find }, `Screen for ${className(id)}`)))),
    state.class_count > state.classes.length && classPicker("Screen for another class", go));
}

function screeningCard({ read, found, total, curve, message, can_stop }) {
  const points = [0, ...curve].map((count, index) => [index, count]);
  return card(can_stop ? "You can stop" : "When to stop",
    h("p", { id: "progress" }, h("b", {}, `${number(found)} found`), ` in ${number(read)} read, of ${number(total)}`),
    curve.length > 0 && lineChart([{ name: "Found", points }],
      { title: "Papers found against papers read", across: "papers read", width: 320, height: 170 }),
    h("p", { class: can_stop ? "good" : "note" }, message));
}

export async function labelView(root, query, signal) {
  if (!state.documents) return fill(root, noPapers());
  if (!state.class_count) {
    return fill(root, empty("No classes yet", "Name the groups to sort the papers into.", action("Name the classes", "#/start")));
  }
  const find = query.get("find");
  const desk = h("div", {}, loading("Choosing a paper…"));
  let busy = false;

  // Keys are ignored until the next paper shows, so that none is labelled unseen.
  async function change(write) {
    if (busy) return;
    desk.ariaBusy = busy = true;
    try {
      notify(await write());
      await advance();
    } catch (error) {
      notify(`Not saved. ${error.message}`, true);
    }
    desk.ariaBusy = busy = false;
  }
  const undoButton = () => keyButton("U", "Undo", {
    disabled: !state.last_step, title: state.last_step,
    onclick: () => change(async () => (await post("undo")).summary),
  });

  function answerCard(paper, behind) {
    const answer = (kind, labels) => change(() => storeAnswer(paper, kind, labels));
    return card(find ? `Is this ${className(find)}?` : "Which class is this?",
      find
        ? h("div", { class: "choices" },
          keyButton("Y", "Yes", { class: "choice", onclick: () => answer("label", [find]) }),
          keyButton("N", "No", { class: "choice", onclick: () => answer("none") }))
        : classChoices(paper, (labels) => answer("label", labels)),
      h("div", { class: "actions" },
        !find && keyButton("N", "None of these", { onclick: () => answer("none") }),
        keyButton("S", "Skip", { onclick: () => answer("skip") }), undoButton()),
      state.last_step && note(`Last step: ${state.last_step}`), behind && behindNote());
  }

  function draw({ paper, behind, screening }) {
    if (!paper) {
      return fill(desk, h("div", { class: "narrow" },
        empty("No paper is left to read", "Every paper has been labelled or skipped.",
          h("div", { class: "actions" }, action("Download", "#/download"), undoButton())),
        screening && screeningCard(screening)));
    }
    rememberNames(paper.predicted);
    fill(desk, h("div", { class: "desk" },
      textCard(paper, h("a", { href: withQuery("#/paper", { id: paper.id }) }, "Full explanation")),
      h("aside", {}, answerCard(paper, behind), screening && screeningCard(screening)),
      h("div", { class: "columns" }, reasonsCard(paper), linkedCard(paper))));
    scrollTo(0, 0);
  }

  async function advance() {
    try {
      while (!signal.aborted) {
        const [next] = await Promise.all([get("next", { find }), refreshState()]);
        if (signal.aborted) return;
        if (!next.waiting) return draw(next);
        if (!desk.querySelector(".loading")) fill(desk, loading("Choosing a paper…"));
        await pause(300);
      }
    } catch (error) {
      fill(desk, failure(error, advance));
    }
  }

  fill(root, taskBar(find), desk);
  listenForKeys(root, signal);
  await advance();
}
