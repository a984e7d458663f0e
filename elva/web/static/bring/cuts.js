// A cut's edges can be dragged, or typed.
import { $, $$, followScoring, showError } from "../elva.js";

const form = $("#cut");
const [from, to] = JSON.parse(form.dataset.window);
const { start, end, id } = form.elements;
const within = (value, low, high) => Math.min(Math.max(value, low), high);
const share = (field) => within((field.valueAsNumber - from) / (to - from) || 0, 0, 1);

function draw() {
  const region = $(".trim rect");
  region.setAttribute("x", 1000 * share(start));
  region.setAttribute("width", Math.max(1000 * (share(end) - share(start)), 0));
  for (const handle of $$(".handle")) handle.style.left = `${100 * share(form.elements[handle.dataset.edge])}%`;
}

for (const handle of $$(".handle")) {
  handle.addEventListener("pointerdown", (event) => handle.setPointerCapture(event.pointerId));
  handle.addEventListener("pointermove", (event) => {
    if (!handle.hasPointerCapture(event.pointerId)) return;
    const box = $(".trim").getBoundingClientRect();
    const time = from + ((event.clientX - box.left) / box.width) * (to - from);
    const [low, high] = handle.dataset.edge === "start" ? [from, end.valueAsNumber - 0.25] : [start.valueAsNumber + 0.25, to];
    form.elements[handle.dataset.edge].value = within(time, low, high).toFixed(2);
    draw();
  });
}

const player = new Audio();
const button = $("#play-cut");
for (const kind of ["play", "pause", "error"]) {
  player.addEventListener(kind, () => { button.lastChild.textContent = kind === "play" ? "Stop" : "Play"; });
}
button.addEventListener("click", () => {
  if (!player.paused && !player.error) return player.pause();
  showError(form, "");
  player.src = `/bring/sound/${id.value}?${new URLSearchParams({ start: start.value, end: end.value })}`;
  player.play().catch(({ name }) => name === "AbortError" || showError(form, "That part cannot be played. Check its start and end."));
});

form.addEventListener("input", draw);
draw();
followScoring("#cuts", "#cut-heard");
