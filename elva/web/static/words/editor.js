// The editor of a round's or a list's words.
import { $, $$, api, ask, counted, go, h, showError, toast, working } from "../elva.js";
import { browser } from "./bank.js";
import { card } from "./card.js";

const [round, typed] = [$("#round"), $("#typed")];
const chosen = new Map(); // word: { draft, element }
let unsaved = false;

function refresh() {
  $("#word-count").textContent = counted(chosen.size, "word");
  $("#no-words").hidden = chosen.size > 0;
  for (const button of $$("[data-pick]")) {
    const action = chosen.has(button.dataset.pick) ? "Remove" : "Add";
    button.textContent = action;
    button.setAttribute("aria-label", `${action} ${button.dataset.pick}${action === "Add" ? "" : " from the list"}`);
  }
  for (const button of $$("[data-draft]")) button.setAttribute("aria-pressed", chosen.has(JSON.parse(button.dataset.draft).word));
}

function changed() {
  unsaved = true;
  refresh();
}

function remove(word) {
  chosen.get(word).element.remove();
  chosen.delete(word);
  changed();
}

/** Returns the words that were there already, which keep her edits. */
function add(drafts) {
  const there = drafts.map(({ word }) => word).filter((word) => chosen.has(word));
  for (const draft of drafts.filter(({ word }) => !chosen.has(word))) {
    const element = card(draft, { changed, remove: () => { remove(draft.word); $("#word-count").focus(); } });
    chosen.set(draft.word, { draft, element });
    $("#words").append(element);
  }
  changed();
  return there;
}

const toggle = (draft) => (chosen.has(draft.word) ? remove(draft.word) : add([draft]));

function read(sent) {
  return working(typed, async () => {
    const { words, notes } = await api("/words/read", sent);
    const there = add(words);
    if (there.length) notes.push(`Already chosen, and left as it was: ${there.join(", ")}.`);
    $("#notes").replaceChildren(...notes.map((note) => h("p", {}, note)));
    $("#notes").hidden = !notes.length;
    if (!(sent instanceof FormData)) typed.elements.text.value = "";
    toast(`Added ${counted(words.length - there.length, "word")}. Check the definitions.`);
  });
}

typed.addEventListener("submit", (event) => {
  event.preventDefault();
  if (typed.elements.text.value.trim()) read({ text: typed.elements.text.value });
  else showError(typed, "Type at least one word.");
});
typed.elements.file.addEventListener("change", async () => {
  await read(new FormData(typed));
  typed.elements.file.value = "";
});

const openBank = browser($("#bank"), { toggle, drawn: refresh });
for (const tab of $$("#sources .tabs button")) {
  tab.addEventListener("click", () => {
    for (const other of $$("#sources .tabs button")) {
      other.setAttribute("aria-pressed", other === tab);
      document.getElementById(other.getAttribute("aria-controls")).hidden = other !== tab;
    }
    if (!$("#bank").hidden) openBank();
  });
}

for (const button of $$("[data-draft]")) button.addEventListener("click", () => toggle(JSON.parse(button.dataset.draft)));
$("#add-missed")?.addEventListener("click", () => add($$("[data-draft]").map((button) => JSON.parse(button.dataset.draft))));
for (const button of $$("[data-list]")) {
  button.addEventListener("click", () => working($("#saved"), async () => {
    const { words } = await api(`/words/list?${new URLSearchParams({ name: button.dataset.list })}`);
    toast(`Added ${counted(words.length - add(words).length, "word")}.`);
  }));
}

/** Post `form` with the words. It resolves to nothing if she keeps a list of the same name. */
async function save(form) {
  const words = [...chosen.values()].map(({ draft: { choices, problem, ...sent } }) => sent);
  const body = { ...Object.fromEntries(new FormData(form)), words };
  try {
    return await api(form.getAttribute("action"), body);
  } catch (error) {
    if (error.status !== 409) throw error;
    const replace = await ask("Replace that list?", error.message, { yes: "Replace", danger: true });
    return replace && api(form.getAttribute("action"), { ...body, overwrite: true });
  }
}

round.addEventListener("input", changed);
round.addEventListener("submit", (event) => {
  event.preventDefault();
  // Words that are typed and not yet added are shown to her, and never dropped.
  if (typed.elements.text.value.trim()) return typed.requestSubmit();
  working(round, async () => {
    const answer = await save(round);
    if (!answer) return;
    unsaved = false;
    go(answer.go, answer.said);
  });
});
$("#keep-form").addEventListener("submit", (event) => {
  event.preventDefault();
  working(event.target, async () => {
    const answer = await save(event.target);
    if (!answer) return;
    $("#keep").close();
    toast(answer.said);
  });
});
addEventListener("beforeunload", (event) => (unsaved || typed.elements.text.value.trim()) && event.preventDefault());

add(JSON.parse(round.dataset.words));
unsaved = false;
