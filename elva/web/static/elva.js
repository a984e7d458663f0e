// What every screen's script shares. Text only ever enters a page as text.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** `status` is 0 when the server could not be reached. `body` is the rest of its answer. */
export class ApiError extends Error {
  constructor(message, status, body = {}) {
    super(message);
    Object.assign(this, { status, body });
  }
}

/** GET `url`, or POST `body`: an object as JSON, a FormData or a Blob as it is. Throws ApiError. */
export async function api(url, body, options = {}) {
  const request = { headers: { Accept: "application/json" }, ...options };
  if (body !== undefined) {
    const raw = body instanceof FormData || body instanceof Blob;
    Object.assign(request, { method: "POST", body: raw ? body : JSON.stringify(body) });
    if (!raw) request.headers["Content-Type"] = "application/json";
  }
  let response, answer;
  try {
    response = await fetch(url, request);
    answer = await response.json();
  } catch {
    if (!response || response.ok) throw new ApiError("elva is not answering. Check that it is still running.", 0);
  }
  if (response.ok) return answer;
  throw new ApiError(answer?.error ?? `elva refused that (${response.status}).`, response.status, answer);
}

/** h("button", {class: "small", onclick}, "Text", child). A false or null value is left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child !== false && child != null));
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `/static/icons.svg#${name}`);
  svg.append(use);
  return svg;
}

export const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

/** Say something briefly, to a screen reader too. `kind` may be "bad". */
export function toast(message, kind = "") {
  const note = h("p", { class: `toast ${kind}` }, message);
  $("#toasts").replaceChildren(note);
  setTimeout(() => note.remove(), (kind ? 10000 : 4000) + 50 * message.length);
}

/** Ask in a dialog, and resolve to whether the answer was yes. */
export function ask(heading, text, { yes = "Yes", no = "Cancel", danger = false } = {}) {
  const dialog = h("dialog", { "aria-labelledby": "ask-heading", "aria-describedby": "ask-text" },
    h("h2", { id: "ask-heading" }, heading),
    h("p", { id: "ask-text" }, text),
    h("div", { class: "row end" },
      h("button", { autofocus: true, onclick: () => dialog.close() }, no),
      h("button", { class: danger ? "primary danger" : "primary", onclick: () => dialog.close("yes") }, yes)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}

let leaving = false;

/** Load `url`, or this page again, and say `message` there. `notes` stay on that page. */
export function go(url, message, notes = []) {
  leaving = true;
  if (message) sessionStorage.setItem("elva-said", JSON.stringify({ message, notes }));
  if (url) location.assign(url);
  else location.reload();
}

/** Run `task` with `container` marked busy, unless it is already. A failure is shown in it. */
export async function working(container, task) {
  if (container.getAttribute("aria-busy")) return;
  container.setAttribute("aria-busy", "true");
  showError(container, "");
  try {
    await task();
  } catch (error) {
    showError(container, error.message);
  }
  if (!leaving) container.removeAttribute("aria-busy");
}

/** Show `message` at the end of `container` until the next call. An empty one clears it. */
export function showError(container, message) {
  $(":scope > .form-error", container)?.remove();
  if (!message) return;
  const note = h("p", { class: "notice bad form-error", role: "alert" }, message);
  container.append(note);
  note.scrollIntoView({ block: "nearest" });
}

// <form data-api action="…"> is posted in place, so a refusal loses nothing that was typed.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-api]")) return;
  event.preventDefault();
  if (form.getAttribute("aria-busy")) return;
  const fields = new FormData(form, event.submitter);
  const { confirm, detail = "", yes } = form.dataset;
  if (confirm && !(await ask(confirm, detail, { yes, danger: true }))) return;
  form.setAttribute("aria-busy", "true");
  try {
    const answer = await api(event.submitter?.getAttribute("formaction") ?? form.getAttribute("action"), fields);
    go(answer.go, answer.said, answer.notes);
  } catch (error) {
    showError(form, error.message);
    form.removeAttribute("aria-busy");
  }
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-open]");
  if (opener) document.getElementById(opener.dataset.open).showModal();
  target.closest("[data-close]")?.closest("dialog").close();
});

// The Back button may bring a page back as it was left: busy, and out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());

const said = JSON.parse(sessionStorage.getItem("elva-said"));
sessionStorage.removeItem("elva-said");
if (said) toast(said.message);
if (said?.notes.length) {
  const notes = h("ul", {}, said.notes.map((note) => h("li", {}, note)));
  $(".page-head").after(h("div", { class: "notice warn wraps", id: "said-notes", role: "alert" }, h("p", {}, said.message), notes));
}

/** As answers are scored, fetch the parts at `selectors` again, but for one that is being used. */
export function followScoring(...selectors) {
  document.addEventListener("elva:scored", async () => {
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const selector of selectors) {
      const [old, now] = [$(selector), $(selector, fresh)];
      if (old && now && !old.matches(":focus-within, [data-in-use]")) old.replaceWith(now);
    }
  });
}
