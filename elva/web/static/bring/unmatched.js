// Answers are matched where they stand, so that her choices for the others are not lost.
import { $, api, ask, followScoring, go, toast, working } from "../elva.js";

async function assign(fields) {
  try {
    return await api("/bring/assign", fields);
  } catch (error) {
    if (error.status !== 409) throw error;
    const replace = await ask("Use this answer instead?", error.message, { yes: "Use this one", no: "Keep the other" });
    return replace && api("/bring/assign", { ...fields, replace });
  }
}

async function discard(fields) {
  const sure = await ask("Delete this answer?", "Your own file is not touched.", { yes: "Delete", danger: true });
  return sure && api("/bring/delete", fields);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches(".unmatched")) return;
  event.preventDefault();
  working(form, async () => {
    const answer = await (event.submitter?.name === "delete" ? discard : assign)(Object.fromEntries(new FormData(form)));
    if (!answer) return;
    const item = form.closest("li");
    const next = item.nextElementSibling ?? item.previousElementSibling;
    if (!next) return go(null, answer.said);
    item.remove();
    $("#unmatched-count").textContent -= 1;
    $("audio, select", next).focus();
    toast(answer.said);
  });
});

for (const kind of ["input", "play"]) {
  document.addEventListener(kind, ({ target }) => target.closest("#unmatched, #twice")?.setAttribute("data-in-use", ""), true);
}
followScoring("#unmatched", "#twice", "#brought");
