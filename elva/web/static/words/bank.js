// Browsing the word bank, a page at a time.
import { $, api, counted, h, showError } from "../elva.js";

/** `toggle(draft)` adds or removes a word, and `drawn()` marks the chosen ones. Returns a loader. */
export function browser(form, { toggle, drawn }) {
  const [list, more] = [$("#bank-words"), $("#bank-more")];
  let latest = 0;

  const entry = (draft) => h("li", { class: "row" },
    h("p", { class: "grow" }, h("b", {}, draft.word), h("br"), h("span", { class: "hint" }, draft.definitions[0])),
    h("button", { type: "button", class: "small", "data-pick": draft.word, onclick: () => toggle(structuredClone(draft)) }));

  async function load(from = 0) {
    const mine = ++latest;
    try {
      const found = await api(`/words/bank?${new URLSearchParams([...new FormData(form), ["from", from]])}`);
      if (mine !== latest) return;
      if (!from) list.replaceChildren();
      list.append(...found.words.map(entry));
      if (!from) list.parentElement.scrollTop = 0;
      $("#bank-count").textContent = found.total ? counted(found.total, "word") : "The bank has no such word. You can type it with your own definition.";
      more.hidden = list.children.length >= found.total;
      showError(form, "");
      drawn();
      if (from) $("button", list.children[from])?.focus();
    } catch (error) {
      showError(form, error.message);
    }
  }

  form.addEventListener("input", () => load());
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => load(list.children.length));
  return () => list.children.length || load();
}
