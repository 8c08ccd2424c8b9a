// Previews, and saving answers. What the server has not acknowledged is kept in the browser, and sent again.

import { ask, Refused } from "../site/site.js";

const PREVIEW_PAUSE = 250, SAVE_PAUSE = 2000, LONGEST_PAUSE = 10000, PATIENCE = 15000;
const SYMBOLS = {
  "+": "plus", "-": "minus", "/": "over", "^": "to the power", "(": "open bracket", ")": "close bracket", "√": "root",
  "π": "pi", "∞": "infinity", "≤": "at most", "≥": "at least", "[": "open square bracket", "]": "close square bracket", "∪": "union",
};
const OWN = `unsent:${document.querySelector("[data-owner]").dataset.owner}:`;
const parts = new Map(), polling = new Set();

const pause = (time) => new Promise((resume) => setTimeout(resume, time));
const same = (a, b) => a.text === b.text && a.reading === b.reading;
const isFinal = (error) => error instanceof Refused && error.status < 500 && error.status !== 429;
const patiently = (url, fields) => ask(url, fields, { signal: AbortSignal.timeout(PATIENCE) });

// A browser may forbid storage, or have none left.
function storing(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

class Part {
  constructor(form) {
    const { draw, edition, after } = form.elements;
    this.form = form;
    this.page = { draw: draw.value, edition: edition.value };
    this.key = `${OWN}${draw.value}:${form.dataset.part}`;
    this.field = form.querySelector("[data-preview]");
    this.saved = { text: form.dataset.text, reading: form.dataset.reading };
    this.after = after.value; // the latest answer that the student has seen
    this.chosen = form.querySelector("[name=reading]:checked")?.value ?? "";
    this.isWanted = false; // what is typed is to be saved
    this.underWay = null; // sent and not acknowledged: nothing else is sent before it is
    form.addEventListener("input", (event) => this.edited(event.target));
    form.addEventListener("change", () => this.send());
    form.addEventListener("focusout", () => this.send());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.isWanted = !this.underWay || !same(this.typed, this.underWay);
      this.send();
    });
    this.restore(JSON.parse(storing((store) => store.getItem(this.key))));
  }

  get typed() {
    return { text: new FormData(this.form).getAll("text").join(", ").trim(), reading: this.chosen };
  }

  restore(kept) {
    if (!kept) return;
    for (const each of this.form.querySelectorAll("[name=text]")) {
      if (each.matches("[type=radio], [type=checkbox]")) each.checked = kept.text.split(", ").includes(each.value);
      else each.value = kept.text;
    }
    Object.assign(this, { chosen: kept.reading, isWanted: kept.isWanted, underWay: kept.underWay });
    if (kept.isWanted) this.after = kept.after;
    this.report();
    this.preview();
    this.send();
  }

  edited(target) {
    this.chosen = target.name === "reading" ? target.value : "";
    this.isWanted = "autosave" in this.form.dataset;
    this.report();
    if (target === this.field) this.previewTimer ??= setTimeout(() => this.preview(), PREVIEW_PAUSE);
    this.sendSoon();
  }

  // After a pause in the typing, or now and then if there is none.
  sendSoon() {
    this.sendBy ??= Date.now() + LONGEST_PAUSE;
    clearTimeout(this.saveTimer);
    this.saveTimer = setTimeout(() => this.send(), Math.min(SAVE_PAUSE, this.sendBy - Date.now()));
  }

  // It keeps what is not saved, and says how things stand.
  report(notice) {
    const { typed, after, isWanted, underWay } = this, isEdited = !same(typed, this.saved);
    const kept = JSON.stringify({ ...typed, after, isWanted, underWay });
    storing((store) => (isEdited || underWay ? store.setItem(this.key, kept) : store.removeItem(this.key)));
    this.form.classList.toggle("is-edited", isEdited);
    if (notice) this.say("warning", `Not saved. ${notice}`);
    else if (underWay && this.isFailing) this.say("error", "Not saved yet: the site cannot be reached. Still trying…");
    else if (underWay || (isEdited && isWanted)) this.say("", "Saving…");
    else if (isEdited) this.say("warning", "Not saved yet");
    else this.say(typed.text && "success", typed.text && "Saved");
  }

  say(state, words) {
    const status = this.form.querySelector(".saving");
    status.className = `saving ${state}`;
    if (status.textContent !== words) status.textContent = words;
  }

  // One request at a time, and then another if the text has changed meanwhile.
  async preview() {
    if (!this.field) return;
    const { text } = this.typed, box = this.form.querySelector(".reading");
    const found = await patiently(this.field.dataset.preview, { draw: this.page.draw, text }).catch(() => null);
    box.innerHTML = found?.reading ?? "";
    for (const each of box.querySelectorAll("input")) each.checked = each.value === this.chosen;
    this.previewTimer = text === this.typed.text ? null : setTimeout(() => this.preview(), PREVIEW_PAUSE);
  }

  async send() {
    this.sendBy = null;
    if (this.isSending || !(this.underWay || this.isWanted)) return;
    if (!this.underWay) {
      this.underWay = { ...this.page, ...this.typed, after: this.after };
      this.isWanted = false;
    }
    this.isSending = true;
    this.report();
    const sent = this.underWay, state = await this.delivered(sent);
    Object.assign(this, { isSending: false, isFailing: false, underWay: null });
    const own = state.parts?.[this.form.dataset.part];
    if (own && (!state.notice || own.saved.after !== Number(sent.after))) {
      this.saved = own.saved;
      this.after = own.saved.after;
      if (state.notice) this.isWanted = false; // a newer answer is replaced only when the student says so again
      else if (same(sent, this.typed)) this.chosen = own.saved.reading;
    }
    this.report(state.notice);
    if (state.notice) this.preview();
    if (state.parts) show(state, this);
    if (!this.sendBy) this.send(); // whatever fell due meanwhile
  }

  async delivered(sent) {
    for (let wait = 500; ; wait = Math.min(2 * wait, LONGEST_PAUSE)) {
      try {
        return await patiently(this.form.action, sent);
      } catch (error) {
        if (isFinal(error)) return { notice: error.message };
      }
      this.isFailing = true;
      this.report();
      await Promise.race([pause(wait), new Promise((resume) => addEventListener("online", resume, { once: true }))]);
    }
  }
}

function show(state, sender) {
  for (const [id, found] of Object.entries(state.parts)) {
    const outcome = document.getElementById(id)?.querySelector(".outcome"), part = parts.get(id);
    if (!outcome || (part && Number(part.page.draw) !== state.draw)) continue;
    if (outcome.shown !== found.outcome) outcome.innerHTML = outcome.shown = found.outcome;
    if (part && !found.is_open && same(part.typed, found.saved)) {
      if (part === sender) outcome.focus({ preventScroll: true });
      part.form.hidden = true;
    }
    if (found.is_due) poll(outcome.dataset.marks);
  }
}

async function poll(url) {
  if (polling.has(url)) return;
  polling.add(url);
  await pause(2000);
  const state = await patiently(url).catch((error) => (isFinal(error) ? { parts: {} } : null));
  polling.delete(url);
  state ? show(state) : poll(url);
}

// One set of keys, which stands under the field that was used last.
function symbolKeys() {
  const keys = Object.assign(document.createElement("div"), { className: "symbols" });
  for (const [symbol, name] of Object.entries(SYMBOLS)) {
    const key = Object.assign(document.createElement("button"), { type: "button", textContent: symbol, ariaLabel: name, tabIndex: -1 });
    key.addEventListener("mousedown", (event) => event.preventDefault()); // the phone's own keyboard stays up
    key.addEventListener("click", () => {
      const field = keys.previousElementSibling;
      field.setRangeText(symbol === "√" ? "√(" : symbol, field.selectionStart, field.selectionEnd, "end");
      field.focus();
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
    keys.append(key);
  }
  return keys;
}

storing((store) => Object.keys(store).filter((key) => key.startsWith("unsent:") && !key.startsWith(OWN)).forEach((key) => store.removeItem(key)));
for (const form of document.querySelectorAll("form[data-part]")) parts.set(form.dataset.part, new Part(form));
for (const outcome of document.querySelectorAll("[data-due]")) poll(outcome.dataset.marks);
const keys = symbolKeys();
addEventListener("focusin", ({ target }) => target.matches("[data-preview]") && target.nextElementSibling !== keys && target.after(keys));
document.addEventListener("visibilitychange", () => parts.forEach((part) => part.send()));
addEventListener("beforeunload", (event) => [...parts.values()].some((part) => part.isFailing) && event.preventDefault());
