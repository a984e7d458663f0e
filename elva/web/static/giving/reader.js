// Reads a prompt aloud. A voice that is not on the device would send the words away, so none is used.
import { audioContext, pause } from "./microphone.js";

const ECHO = 350; // for the room and the speakers to fall quiet
const LONGEST = 20000; // some voices never say that they have finished
const speech = window.speechSynthesis;
const NEAR = /[-_](US|MX)/;

/** The device's own voice for `language`. The list fills a moment after the page loads. */
function localVoice(language) {
  const rank = (voice) => 4 * voice.default + 2 * /Samantha|Paulina|Mónica/.test(voice.name) + NEAR.test(voice.lang);
  const own = (speech?.getVoices() ?? []).filter((voice) => voice.localService && voice.lang.split(/[-_]/)[0] === language);
  return own.sort((one, other) => rank(other) - rank(one))[0];
}

export const canRead = (prompt, language) => Boolean(prompt.voice || localVoice(language));

/** Play the recording at `url` to its end. */
export async function play(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(LONGEST) });
  const buffer = await audioContext.decodeAudioData(await response.arrayBuffer());
  const source = new AudioBufferSourceNode(audioContext, { buffer });
  source.connect(audioContext.destination);
  source.start();
  await Promise.race([new Promise((resolve) => (source.onended = resolve)), pause(buffer.duration * 1000 + 2000)]);
  source.stop();
}

async function speak({ word, wording: [before, after] }, language) {
  const voice = localVoice(language), english = localVoice("en") ?? voice;
  if (!voice) return false;
  const parts = voice === english ? [[before + word + after, voice]] : [[before, voice], [word, english], [after, voice]];
  const spoken = parts.filter(([text]) => /[\p{L}\d]/u.test(text)).map(([text, voice]) => new Promise((resolve) => {
    const handlers = { onend: () => resolve(true), onerror: () => resolve(false) };
    speech.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang, rate: 0.85, ...handlers }));
  }));
  const results = await Promise.race([Promise.all(spoken), pause(LONGEST)]);
  speech.cancel();
  return results?.every(Boolean) ?? true;
}

/** Resolves, once all is quiet again, to whether `prompt` could be read. */
export async function readAloud(prompt, language) {
  const played = prompt.voice && (await play(prompt.voice).then(() => true, () => false));
  const read = played || (await speak(prompt, language));
  await pause(ECHO);
  return read;
}

speech?.cancel(); // speech outlives a reload
speech?.getVoices();
