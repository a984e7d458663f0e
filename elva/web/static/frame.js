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

const megabytes = (bytes) => Math.round(bytes / 1e6).toLocaleString("en");

/** What to say, and how far along it is, if that is known. */
function activity({ waiting, done, warming, download }) {
  if (download) {
    const total = Math.max(download.total, download.done);
    const amount = total > 1e6 ? `: ${megabytes(download.done)} of ${megabytes(total)} MB` : "…";
    return [`Downloading a model, once only${amount}`, total ? download.done / total : 0];
  }
  if (waiting) return [`Scoring: ${counted(waiting, "answer")} to go`, done / (waiting + done)];
  return [warming ? "Getting ready to score…" : ""];
}

function show(progress) {
  const { waiting, done, problem } = progress;
  const [text, share] = activity(progress);
  $("#scoring").hidden = !text || Boolean(problem);
  $("#scoring-text").textContent = text;
  Object.assign($("#scoring-bar"), { hidden: share === undefined, value: share ?? 0 });
  $("#scoring-problem").hidden = !problem;
  const told = problem && `Scoring has paused. You can go on recording, and nothing is lost. ${problem}`;
  if ($("#scoring-problem p").textContent !== told) $("#scoring-problem p").textContent = told;
  if (last && (last.waiting !== waiting || last.done !== done)) {
    document.dispatchEvent(new CustomEvent("elva:scored", { detail: progress }));
  }
  last = progress;
}

async function watch() {
  // A stopped server is reported when the person next does something.
  if (!document.hidden) await api("/scoring/progress").then(show, () => {});
  setTimeout(watch, last?.waiting || last?.warming ? 1000 : 2500);
}

$("#scoring-problem button").addEventListener("click", () => api("/scoring/retry", {}).then(show, () => {}));
watch();
