// The sheet's editor. A text stays in this browser's storage until the site has it, as the draft or beside it.

import { ask, Refused } from "../site/site.js";

const PAUSE = 500, RETRY = 3000;
const [text, lines, saved, conflict, shown, preview] = ["text", "lines", "saved", "conflict", "shown", "preview"].map(
  (id) => document.getElementById(id),
);
const problem = document.querySelector("#problem p");
const opened = new URLSearchParams(location.search);
const prefix = `draft ${text.dataset.sheet} `, tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
let revision = Number(text.dataset.revision), stored = text.value;
let unconfirmed = null, saving = Promise.resolve(true), timer, isPreviewing = false, isPreviewDue = false;

function numberLines() {
  const rows = text.value.split("\n");
  while (lines.children.length > rows.length) lines.lastChild.remove();
  for (let n = lines.children.length; n < rows.length; n++) {
    lines.appendChild(document.createElement("div")).append(document.createElement("span"));
  }
  [...lines.children].forEach(({ firstChild: copy }, n) => {
    if (copy.textContent !== rows[n]) copy.textContent = rows[n];
  });
  text.scrollTop = 0;
}

function goTo(line) {
  const start = text.value.split("\n", line - 1).reduce((sum, row) => sum + row.length + 1, 0);
  text.setSelectionRange(start, start);
  text.focus({ preventScroll: true });
  const box = text.closest(".source");
  box.scrollTop = (lines.children[line - 1]?.offsetTop ?? 0) - box.clientHeight / 3;
}

function say(words, state = "") {
  Object.assign(saved, { textContent: words, className: `badge ${state}` });
}

function showProblem(words, line) {
  lines.querySelector(".faulty")?.classList.remove("faulty");
  if (line) lines.children[line - 1]?.classList.add("faulty");
  problem.hidden = !words;
  text.ariaInvalid = Boolean(words);
  preview.classList.toggle("stale", Boolean(words));
  Object.assign(problem.querySelector("button"), { hidden: !line, textContent: `Line ${line}`, onclick: () => goTo(line) });
  problem.querySelector("span").textContent = words?.replace(/^line \d+[,:] /, "") ?? "";
}

function keepHere() {
  try {
    if (text.value === stored && unconfirmed === null) localStorage.removeItem(prefix + tab);
    else localStorage.setItem(prefix + tab, JSON.stringify({ text: text.value, revision, tab }));
  } catch {} // storage is full or switched off, and leaving the page still asks first
}

// A text whose reply was lost is sent again first, so that it is not taken for somebody else's.
async function send(extra) {
  while (unconfirmed !== null || text.value !== stored || extra) {
    const sent = (unconfirmed = extra ? text.value : (unconfirmed ?? text.value));
    const reply = await ask(text.dataset.save, { text: sent, revision, tab, ...extra });
    [stored, unconfirmed, extra, revision] = [sent, null, null, reply.revision ?? revision];
    conflict.hidden = reply.revision !== null;
    keepHere();
    if (conflict.hidden) refresh();
  }
  say(...(conflict.hidden ? ["Saved", "success"] : ["Kept beside the draft", "warning"]));
  return true;
}

function failed(error) {
  const isFinal = error instanceof Refused && error.status < 500;
  say(isFinal ? "Not saved" : "Not saved: no connection", "error");
  if (isFinal) {
    unconfirmed = null;
    showProblem(error.message);
  }
  if (!isFinal || error.status === 429) timer = setTimeout(save, RETRY);
  return false;
}

function save(extra) {
  clearTimeout(timer);
  return (saving = saving.then(() => send(extra)).catch(failed));
}

function show(found) {
  showProblem(found.problem, found.line);
  if (found.problem) {
    if (!preview.querySelector(".card")) preview.firstElementChild.textContent = "The preview appears once the mistake is mended.";
    return;
  }
  document.getElementById("title").textContent = found.title;
  if (!found.is_whole) isPreviewDue = true;
  const focused = preview.contains(document.activeElement) && document.activeElement.name;
  const top = preview.scrollTop, ready = Object.assign(document.createElement("div"), { innerHTML: found.html });
  const rest = found.is_whole ? [] : [...preview.querySelectorAll(".card")].slice(ready.querySelectorAll(".card").length);
  preview.replaceChildren(...ready.children, ...rest);
  preview.scrollTop = top;
  if (focused) shown.elements[focused]?.focus();
}

// One request at a time. What is ready comes at once, and the rest is asked for again.
async function refresh() {
  isPreviewDue = true;
  if (isPreviewing) return;
  isPreviewing = preview.ariaBusy = true;
  while (isPreviewDue) {
    isPreviewDue = false;
    try {
      show(await ask(`${text.dataset.preview}?${opened}`));
    } catch (error) {
      if (error instanceof Refused && error.status !== 429) showProblem(error.message);
      else setTimeout(refresh, RETRY);
    }
  }
  isPreviewing = preview.ariaBusy = false;
}

// What a tab could not send before it was closed.
async function sendLeftovers() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix) && key !== prefix + tab);
  for (const key of keys) {
    await ask(text.dataset.save, JSON.parse(localStorage.getItem(key)));
    localStorage.removeItem(key);
  }
  if (keys.length && text.value === stored) location.reload();
}

const isUnsaved = () => text.value !== stored || unconfirmed !== null;

function afterSaving(event, goOn) {
  if (!isUnsaved()) return;
  event.preventDefault();
  event.stopPropagation();
  save().then((isSaved) => isSaved && conflict.hidden && goOn());
}

text.oninput = () => {
  numberLines();
  keepHere();
  say("Saving…");
  clearTimeout(timer);
  timer = setTimeout(save, PAUSE);
};
shown.onchange = ({ target }) => {
  opened.set(target.name, target.value);
  refresh();
};
shown.onsubmit = (event) => event.preventDefault();
document.getElementById("mine").onclick = () => save({ insists: "" });
document.getElementById("theirs").onclick = () => save().then((isSaved) => isSaved && location.reload());
addEventListener("submit", (event) => afterSaving(event, () => event.target.requestSubmit(event.submitter)), true);
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link) afterSaving(event, () => link.click());
}, true);
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  save();
});
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

numberLines();
if (Number(opened.get("line"))) goTo(Number(opened.get("line")));
sendLeftovers().catch(() => {});
refresh();
