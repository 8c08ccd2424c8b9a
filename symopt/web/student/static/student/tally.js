// At the foot of a sheet: how many answers are saved, and a link to each part that still needs something.

const tally = document.getElementById("tally"), parts = [...document.querySelectorAll(".part:has(.outcome)")];

function stateOf(part) {
  const status = part.querySelector("form:not([hidden]) .saving");
  if (!status) return "saved"; // it is right, or its attempts are used
  if (!status.matches(".success")) return status.textContent ? "unsaved" : "blank";
  return part.querySelector(".fault, .reading fieldset:not(:has(:checked))") ? "unclear" : "saved";
}

const linkTo = (part) => Object.assign(document.createElement("a"), { href: `#${part.id}`, textContent: part.dataset.name });

function count() {
  const states = parts.map(stateOf);
  if (tally.dataset.states === states.join()) return;
  tally.dataset.states = states.join();
  const saved = states.filter((state) => state === "saved" || state === "unclear").length;
  tally.querySelector("h2").textContent = `${saved} of ${parts.length} saved`;
  for (const row of tally.querySelectorAll("[data-state]")) {
    const links = parts.filter((_, n) => states[n] === row.dataset.state).map(linkTo);
    row.lastElementChild.replaceChildren(...links);
    row.hidden = !links.length;
  }
  tally.hidden = false;
}

const observer = new MutationObserver(count);
for (const part of parts) observer.observe(part, { subtree: true, childList: true, attributeFilter: ["class", "hidden"] });
count();
