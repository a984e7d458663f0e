// Sends pasted and dropped passages to be graded, one at a time.
import { $, api, counted, go, working } from "./elva.js";
import { takeFiles } from "./files.js";

const form = $("#add");
const limits = JSON.parse(form.dataset.limits);
const text = form.elements.text;

function tell(message) {
  $("#grading").hidden = !message;
  $("#grading-text").textContent = message;
}

/** Post each of `lot`, a list of [name, body]. One that is refused does not stop the others. */
async function send(lot) {
  const notes = [];
  let graded = 0;
  try {
    for (const [place, [name, body]] of lot.entries()) {
      tell(lot.length > 1 ? `Grading ${place + 1} of ${lot.length}…` : "Grading…");
      try {
        const answer = await api("/passages/add", body);
        graded += answer.graded;
        notes.push(...answer.notes);
      } catch (error) {
        if (lot.length === 1) throw error;
        notes.push(`${name}: ${error.message}`);
      }
    }
  } finally {
    tell("");
  }
  if (!graded) throw new Error(notes.join(" "));
  return [`Graded ${counted(graded, "passage")}.`, notes];
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  working(form, async () => {
    if (!text.value.trim()) throw new Error("Paste a passage first, or choose a file.");
    go("/passages", ...(await send([["", { text: text.value }]])));
  });
});

takeFiles(form, limits.passages, (finding) => working(form, async () => {
  const files = (await finding).filter(([, file]) => !/^(\.|~\$)/.test(file.name));
  if (!files.length) throw new Error("That holds no files.");
  if (files.length > limits.passages) throw new Error(`Bring at most ${limits.passages} files at a time.`);
  const large = files.find(([, file]) => file.size > limits.bytes);
  if (large) throw new Error(`${large[1].name} is over the limit of ${Math.round(limits.bytes / 1e6)} MB.`);
  const outcome = await send(files.map(([, file]) => {
    const body = new FormData();
    body.append("file", file);
    return [file.name, body];
  }));
  sessionStorage.setItem("elva-passage", text.value); // pasted, and not yet graded
  go("/passages", ...outcome);
}));
text.value ||= sessionStorage.getItem("elva-passage") ?? "";
sessionStorage.removeItem("elva-passage");
