// The teacher records each prompt in her own voice.
import { $, $$, api, showError, toast } from "../elva.js";
import { Microphone } from "./microphone.js";
import { play } from "./reader.js";

const SECONDS = 15;
const rows = $$("[data-url]");
const microphone = new Microphone(draw);
let busy, recording; // the row that is being recorded or played, and its recording

function draw() {
  for (const row of rows) {
    const recorded = "recorded" in row.dataset, live = row === busy && Boolean(recording);
    Object.assign($(".badge", row), { className: recorded ? "badge good" : "badge", textContent: recorded ? "Recorded" : "Not recorded" });
    $(".record", row).classList.toggle("recording", live);
    $(".record span", row).textContent = live ? "Stop and save" : recorded ? "Record again" : "Record";
    $(".record", row).setAttribute("aria-disabled", !live && (Boolean(busy) || !microphone.live));
    $(".listen", row).setAttribute("aria-disabled", Boolean(busy) || !recorded);
  }
}

async function record(row) {
  const chunks = [];
  recording = microphone.record(SECONDS, (chunk) => chunks.push(chunk));
  draw();
  const whole = await recording.ended;
  recording = undefined;
  draw();
  if (!whole) throw new Error("The microphone stopped, so that was not saved.");
  await api(row.dataset.url, new Blob(chunks));
  row.dataset.recorded = "";
  toast("Saved.");
  const next = rows.find((each) => !("recorded" in each.dataset));
  if (next) $(".record", next).focus();
}

for (const row of rows) {
  row.addEventListener("click", async ({ target, detail }) => {
    const button = target.closest("button");
    if (!button || detail > 1 || button.getAttribute("aria-disabled") === "true") return;
    if (recording) return recording.stop();
    busy = row;
    showError(row, "");
    draw();
    await (button.matches(".record") ? record(row) : play(row.dataset.url)).catch((error) => showError(row, error.message));
    busy = undefined;
    draw();
  });
}

microphone.open();
