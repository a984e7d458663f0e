// The menu, the class and round pickers, and background scoring's progress.
import { $, $$, api, counted } from "./elva.js";

const menuButton = $("#menu-button");
menuButton.addEventListener("click", () => {
  menuButton.setAttribute("aria-expanded", menuButton.getAttribute("aria-expanded") === "false");
});

for (const kind of ["click", "focusin"]) {
  document.addEventListener(kind, ({ target }) => {
    for (const picker of $$(".picker[open]")) picker.open = picker.contains(target);
  });
}
document.addEventListener("keydown", ({ key }) => {
  const picker = key === "Escape" && $(".picker[open]");
  if (!picker) return;
  picker.open = false;
  $("summary", picker).focus();
});

let last = null;

function show(progress) {
  const { waiting, done, problem } = progress;
  $("#scoring").hidden = !waiting || Boolean(problem);
  $("#scoring-text").textContent = `Scoring: ${counted(waiting, "answer")} to go`;
  Object.assign($("#scoring-bar"), { max: waiting + done || 1, value: done });
  $("#scoring-problem").hidden = !problem;
  const told = problem && `Scoring has paused, and nothing is lost. ${problem}`;
  if ($("#scoring-problem p").textContent !== told) $("#scoring-problem p").textContent = told;
  if (last && (last.waiting !== waiting || last.done !== done)) {
    document.dispatchEvent(new CustomEvent("elva:scored", { detail: progress }));
  }
  last = progress;
}

async function watch() {
  // A stopped server is reported when the person next does something.
  if (!document.hidden) await api("/scoring/progress").then(show, () => {});
  setTimeout(watch, last?.waiting ? 1000 : 2500);
}

$("#scoring-problem button").addEventListener("click", () => api("/scoring/retry", {}).then(show, () => {}));
watch();
