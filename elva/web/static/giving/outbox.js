// Takes wait here, in the browser's own storage, from their first second until elva has them on
// disk. Each carries the address of its child, so no later page can file it under another.
import { api } from "../elva.js";

const promised = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

const opening = indexedDB.open("elva-takes");
opening.onupgradeneeded = () => opening.result.createObjectStore("takes", { keyPath: "id" });
const database = promised(opening);

/** A browser that has no room must not stop a take from being sent, so this never fails. */
async function stored(action) {
  try {
    const transaction = (await database).transaction("takes", "readwrite", { durability: "strict" });
    const request = action(transaction.objectStore("takes"));
    await new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
    return request.result;
  } catch (error) {
    console.warn("This browser cannot keep a copy of the take.", error);
  }
}

export const keep = (take) => stored((takes) => takes.put(take));
export const drop = (take) => stored((takes) => takes.delete(take.id));

/** Run `work` on a new take, which other tabs leave alone for as long as that lasts. */
export function withTake(url, name, fields, work) {
  const date = new Date(Date.now() - new Date().getTimezoneOffset() * 60000).toISOString().slice(0, 10);
  const take = { id: `${Date.now()}-${crypto.randomUUID()}`, url, name, fields: { ...fields, date }, chunks: [] };
  return navigator.locks.request(take.id, () => work(take));
}

/** Whether `error` says that sending the take again will not help. */
export const isRefusal = (error) => error.status === 413 || error.status === 422;

/** Send `take` once. It leaves the outbox only if elva has it, or it holds no sound. */
export async function send(take) {
  try {
    const url = `${take.url}?${new URLSearchParams(take.fields)}`;
    const answer = await api(url, new Blob(take.chunks), { signal: AbortSignal.timeout(60000) });
    await drop(take);
    return answer;
  } catch (error) {
    if (error.body.unreadable) await drop(take);
    throw error;
  }
}

/** Send what earlier pages left, oldest first. Resolves to how many were `sent`, and the `failed`. */
export async function sendLeftovers() {
  const failed = [];
  let sent = 0;
  for (const id of (await stored((takes) => takes.getAllKeys())) ?? []) {
    // A page that is being reloaded lets go within a moment. One that is recording does not.
    await navigator.locks.request(id, { signal: AbortSignal.timeout(2000) }, async () => {
      const take = await stored((takes) => takes.get(id));
      if (take) await send(take).then(() => sent++, (error) => error.body.unreadable || failed.push({ take, error }));
    }).catch(() => {});
  }
  return { sent, failed };
}
