// Play buttons that share one player, so that two children never speak at once.
import { h, icon, toast } from "../elva.js";

const audio = new Audio();
let playing = null;

function mark(button, on) {
  button.setAttribute("aria-pressed", on);
  button.replaceChildren(icon(on ? "pause" : "play"));
}

export function stop() {
  audio.pause();
  if (playing) mark(playing, false);
  playing = null;
}

export function playButton(id, label) {
  const button = h("button", { type: "button", class: "square play", "aria-label": label, "data-play": id });
  mark(button, false);
  return button;
}

audio.addEventListener("ended", stop);
audio.addEventListener("error", () => {
  stop();
  toast("This recording cannot be played. It may have moved or changed.", "bad");
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-play]");
  if (!button) return;
  const again = button === playing;
  stop();
  if (again) return;
  playing = button;
  mark(button, true);
  audio.src = `/audio/${button.dataset.play}`;
  audio.play().catch(() => {}); // `error` reports a real failure
});
