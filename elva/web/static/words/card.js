// One word of the editor. The card keeps its `draft` up to date as she types.
import { $, api, h, icon, showError } from "../elva.js";

const FIELDS = ["definitions", "examples", "spanish"];

export function card(draft, { changed, remove }) {
  const boxes = Object.fromEntries(FIELDS.map((name) => [name, linesBox(draft, name, changed)]));
  const field = (label, hint, box) => h("label", { class: "field" },
    h("span", {}, label, h("span", { class: "visually-hidden" }, ` for ${draft.word}`), hint && h("span", { class: "hint" }, ` ${hint}`)), box);

  function choose(place, chosen) {
    draft.senses = [...draft.senses.filter((other) => other !== place), ...(chosen ? [place] : [])];
    for (const name of FIELDS) {
      const its = draft.choices[place][name];
      const shared = draft.senses.flatMap((other) => draft.choices[other][name]);
      const kept = draft[name].filter((line) => !its.includes(line) || shared.includes(line));
      draft[name] = [...new Set([...kept, ...(chosen ? its : [])])];
      boxes[name].value = draft[name].join("\n");
    }
    changed();
  }

  const senses = draft.choices.map((sense, place) => h("label", { class: "choice" },
    h("input", { type: "checkbox", checked: draft.senses.includes(place), onchange: (event) => choose(place, event.target.checked) }),
    h("span", {}, h("span", { class: "muted" }, `${sense.part}: `), sense.definitions[0])));

  return h("li", { class: "card stack tight", "data-word": draft.word },
    h("div", { class: "row between" },
      h("h2", { class: "word grow" }, draft.word),
      h("button", { type: "button", class: "quiet danger small square", "aria-label": `Remove ${draft.word}`, onclick: remove }, icon("trash"))),
    draft.problem ? h("p", { class: "notice warn" }, draft.problem) : null,
    senses.length > (draft.senses.length ? 1 : 0) && h("fieldset", {}, h("legend", {}, "Which meanings count?"), senses),
    field("Definitions", "(one on each line)", boxes.definitions),
    h("details", { open: Boolean(draft.picture) },
      h("summary", {}, "Picture, example and Spanish"),
      h("div", { class: "stack" },
        picture(draft, field, changed),
        field("Example sentences", null, boxes.examples),
        field("Spanish words", null, boxes.spanish))));
}

function linesBox(draft, name, changed) {
  const oninput = (event) => {
    draft[name] = event.target.value.split("\n").map((line) => line.trim()).filter(Boolean);
    changed();
  };
  return h("textarea", { rows: Math.max(draft[name].length, 2), lang: name === "spanish" ? "es" : null, oninput }, draft[name].join("\n"));
}

function picture(draft, field, changed) {
  const group = h("div", { class: "stack tight" });

  function set(name) {
    draft.picture = name;
    if (!name) draft.picture_description = "";
    changed();
    draw();
    $("input", group).focus();
  }

  async function upload({ target }) {
    const sent = new FormData();
    sent.append("file", target.files[0]);
    try {
      set((await api("/words/pictures", sent)).picture);
    } catch (error) {
      showError(group, error.message);
      target.value = "";
    }
  }

  function describe({ target }) {
    draft.picture_description = target.value;
    changed();
  }

  function draw() {
    const description = field("What the picture shows", "(a sentence)", h("input", { maxlength: 1000, value: draft.picture_description, oninput: describe }));
    const shown = draft.picture
      ? h("div", { class: "row" },
        h("img", { class: "thumbnail", src: `/words/pictures/${draft.picture}`, alt: `The picture for ${draft.word}` }),
        h("button", { type: "button", class: "small", onclick: () => set("") }, "Remove the picture"))
      : field("Picture", null, h("input", { type: "file", accept: "image/png,image/jpeg,image/gif,image/webp", onchange: upload }));
    group.replaceChildren(shown, ...(draft.picture || draft.picture_description ? [description] : []));
  }

  draw();
  return group;
}
