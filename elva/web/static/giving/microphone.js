// The microphone: opening it, its level meter, what is wrong with it, and recording from it.
import { $ } from "../elva.js";

const FLAT = 1e-4; // below the hiss of any live microphone
const VOICE = 0.02;
const FLAT_FOR = 3000;
const SHORTEST = 1100; // in less than a second, silence says nothing about a child
const CAUSES = {
  NotAllowedError: "The browser has blocked the microphone. Allow it, with the icon beside the page's address, and try again.",
  NotFoundError: "No microphone was found. Plug one in, and try again.",
  NotReadableError: "The microphone cannot be used. Close any other program that is using it, and try again.",
};
const SILENT = "The microphone hears nothing. Check that it is plugged in and not muted.";
const STOPPED = "The microphone has stopped. Check that it is plugged in, and try again.";

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const audioContext = new AudioContext();
// A browser keeps sound suspended until the person does something.
for (const kind of ["click", "keydown"]) addEventListener(kind, () => audioContext.resume(), true);

/** Drives templates/giving/meter.html, and calls `changed` when `live` or `heard` changes. */
export class Microphone {
  live = false; // it is open, and some signal has come through it
  heard = false; // someone has spoken
  #stream; #source; #flatSince;
  #analyser = new AnalyserNode(audioContext, { fftSize: 8192 });

  constructor(changed) {
    this.changed = changed;
    $("#microphone-problem button").addEventListener("click", () => this.open());
    setInterval(() => this.#measure(), 80);
  }

  get #track() {
    return this.#stream?.getAudioTracks()[0];
  }

  async open(deviceId = localStorage.getItem("elva-microphone")) {
    this.close();
    this.#say("");
    try {
      if (!navigator.mediaDevices || !window.MediaRecorder) throw new Error("this browser cannot record");
      // Both filters are made for calls, and eat a quiet child's first syllable.
      const audio = { echoCancellation: false, noiseSuppression: false, ...(deviceId && { deviceId: { exact: deviceId } }) };
      const stream = await navigator.mediaDevices.getUserMedia({ audio });
      this.close(); // "Try again" may have been pressed twice
      this.#stream = stream;
    } catch (error) {
      if (deviceId) return this.open(null); // yesterday's headset has gone
      return this.#say(CAUSES[error.name] ?? `The microphone cannot be opened: ${error.message}.`);
    }
    if (deviceId) localStorage.setItem("elva-microphone", deviceId);
    this.#source = audioContext.createMediaStreamSource(this.#stream);
    this.#source.connect(this.#analyser);
    this.#flatSince = performance.now();
    this.#track.addEventListener("ended", () => {
      this.close();
      this.#say(STOPPED);
    });
    audioContext.resume();
  }

  close() {
    this.#track?.stop();
    this.#source?.disconnect();
    this.#stream = this.#source = undefined;
    this.live = this.heard = false;
    $("#level").value = 0;
    this.changed();
  }

  /** The microphones that there are, once one is open. */
  async choices() {
    const inUse = this.#track?.getSettings().deviceId;
    const all = this.#stream ? await navigator.mediaDevices.enumerateDevices() : [];
    return all.filter(({ kind }) => kind === "audioinput").map(({ deviceId, label }) => ({ deviceId, label, inUse: deviceId === inUse }));
  }

  /**
   * Start recording, and give `onChunk` each second's bytes. `ended` resolves, after the last of
   * them, to whether the recording ran until `stop` or its limit of `seconds`.
   */
  record(seconds, onChunk) {
    const track = this.#track;
    const recorder = new MediaRecorder(this.#stream, { audioBitsPerSecond: 64000 });
    let whole = false, delivered = Promise.resolve();
    const halt = () => recorder.state !== "inactive" && recorder.stop();
    const longEnough = pause(SHORTEST);
    const stop = () => longEnough.then(() => {
      whole ||= recorder.state === "recording" && track.readyState === "live";
      halt();
    });
    const limit = setTimeout(stop, seconds * 1000);
    recorder.ondataavailable = ({ data }) => {
      delivered = delivered.then(() => data.arrayBuffer()).then(onChunk);
    };
    track.addEventListener("mute", halt); // a tablet has gone to sleep, or to another app
    const ended = new Promise((resolve) => (recorder.onstop = resolve)).then(async () => {
      clearTimeout(limit);
      track.removeEventListener("mute", halt);
      return delivered.then(() => whole, () => false);
    });
    recorder.start(1000);
    return { stop, halt, ended };
  }

  #measure() {
    if (!this.#stream) return;
    const samples = new Float32Array(this.#analyser.fftSize), now = performance.now();
    this.#analyser.getFloatTimeDomainData(samples);
    const peak = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
    $("#level").value = Math.max(0, 1 + Math.log10(peak || FLAT) / 2.5);
    if (peak > FLAT) this.#flatSince = now;
    const stuck = audioContext.state === "running" ? SILENT : "Tap this page to start the microphone.";
    this.#say(now - this.#flatSince > FLAT_FOR ? stuck : "");
    if ((peak > FLAT && !this.live) || (peak > VOICE && !this.heard)) {
      Object.assign(this, { live: true, heard: peak > VOICE });
      this.changed();
    }
  }

  #say(problem) {
    const text = $("#microphone-problem p");
    $("#microphone-problem").hidden = !problem;
    if (text.textContent !== problem) Object.assign(text, { textContent: problem, lang: "en" });
  }
}
