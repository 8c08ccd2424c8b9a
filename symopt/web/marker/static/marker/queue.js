// Goes through the page's queue of groups. A key acts only on the card that is on the screen.

import { ask, Refused } from "../site/site.js";

const [desk, card, said, end] = ["desk", "card", "said", "end"].map((id) => document.getElementById(id));
const groups = JSON.parse(document.getElementById("queue").textContent).map((marks) => ({ marks }));
const isPile = desk.dataset.mode === "review";
let place = Number(desk.dataset.start), lastSettled = null;

const fetched = (group) => ask(desk.dataset.card, { marks: group.marks });
const form = () => card.querySelector("form");

function say(words, kind) {
  said.textContent = words;
  said.className = kind ? `notice ${kind}` : "small";
}

// One thing at a time: a key that comes meanwhile was meant for another card than the next, and is dropped.
async function alone(work) {
  if (desk.ariaBusy === "true") return;
  desk.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    say(error instanceof Refused ? error.message : "The site could not be reached. Try again.", "error");
  } finally {
    desk.ariaBusy = "false";
  }
}

async function load(group) {
  const early = group.early;
  group.early = null;
  const found = (await early) ?? (await fetched(group));
  group.isDone = found.is_done;
  return found.html;
}

function show(n, html) {
  place = n;
  card.innerHTML = html;
  end.hidden = n < groups.length;
  for (const [name, value] of Object.entries((form() && groups[n].typed) ?? {})) form().elements[name].value = value;
  const left = isPile ? `, ${groups.filter((group) => !group.isDone).length} left` : "";
  desk.querySelector("#place span").textContent = end.hidden ? `${n + 1} of ${groups.length}${left}` : `done${left}`;
  (end.hidden ? desk : end.querySelector("a")).focus({ preventScroll: true });
  if (desk.getBoundingClientRect().top < 0) desk.scrollIntoView();
  const next = groups[n + 1];
  if (next && !next.isDone) next.early = fetched(next).catch(() => null);
}

async function go(n) {
  if (n >= 0 && n <= groups.length) show(n, n < groups.length ? await load(groups[n]) : "");
}

// In the pile: past what a colleague has settled meanwhile, and round again to what was skipped.
async function moveOn() {
  if (!isPile) return go(place + 1);
  for (const n of groups.map((_, step) => (place + 1 + step) % groups.length)) {
    const html = groups[n].isDone || (await load(groups[n]));
    if (!groups[n].isDone) return show(n, html);
  }
  show(groups.length, "");
}

async function settle(mark) {
  const group = groups[place], { elements, dataset } = form();
  const fields = { ...Object.fromEntries(new FormData(form())), marks: group.marks, mark };
  try {
    await ask(desk.dataset.settle, fields);
  } catch (error) {
    if (error.status === 409) await go(place);
    if (error.status === 422) {
      elements.mark.value = mark;
      elements.reason.focus();
      return say(`${error.message} Then press Enter.`, "warning");
    }
    throw error instanceof Refused ? error : new Refused("The site could not be reached, so this may not be saved. Give the mark again.");
  }
  Object.assign(group, { isDone: true, typed: null });
  const given = Number.isNaN(Number(mark)) ? mark : `${mark} of ${dataset.outOf}`;
  say(`Saved: ${given}, for ${dataset.count} student${dataset.count === "1" ? "" : "s"}. Back returns to it.`);
  const settled = place;
  await moveOn();
  lastSettled = settled;
}

function step(n) {
  lastSettled = null;
  say("");
  return go(n);
}

desk.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.mark) alone(() => settle(button.dataset.mark));
  if (button?.id === "back") alone(() => step(lastSettled ?? place - 1));
  if (button?.id === "next") alone(() => step(place + 1));
});
desk.addEventListener("submit", (event) => {
  event.preventDefault();
  alone(() => settle(form().elements.mark.value.replace(",", ".")));
});
desk.addEventListener("input", ({ target }) => {
  groups[place].typed = { ...groups[place].typed, [target.name]: target.value };
});
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select")) return void (event.key === "Escape" && desk.focus());
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || desk.ariaBusy === "true") return;
  const key = event.key.toLowerCase();
  const control = [...desk.querySelectorAll("[data-keys]")].find((each) => each.dataset.keys.split(" ").includes(key));
  if (!control) return;
  event.preventDefault();
  if (control.matches("button")) control.click();
  else control.focus();
});
addEventListener("beforeunload", (event) => groups.some((group) => group.typed?.comment) && event.preventDefault());

alone(() => go(place));
