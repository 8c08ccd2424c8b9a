// Small helps on the instructor's pages.

const each = (selector, prepare) => document.querySelectorAll(selector).forEach(prepare);

each("[data-copy]", (button) => {
  button.onclick = async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    await navigator.clipboard?.writeText(field.value).then(() => (button.textContent = "Copied"), () => {});
  };
});

each("[data-filter]", (field) => {
  field.oninput = () => {
    for (const row of document.getElementById(field.dataset.filter).children) {
      row.hidden = !row.textContent.toLowerCase().includes(field.value.trim().toLowerCase());
    }
  };
});

each("[data-guess-zone] select", (select) => {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
});

// A second click would replace the link that the first has made, or make a second sheet.
each("main form[method=post]:not([data-download])", (form) => {
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - form.dataset.sent < 3000) event.preventDefault();
    else form.dataset.sent = event.timeStamp;
  });
});

async function download(form) {
  const response = await fetch(form.action, {
    method: "POST",
    body: new FormData(form),
    headers: { Accept: "application/json" },
  });
  if (!response.ok) return (await response.json()).error;
  const name = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name }).click();
  return `${name} is in your downloads. Keep it private: whoever has a link can sign in as that student.`;
}

async function refresh(id, url) {
  const page = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  document.getElementById(id).replaceChildren(...page.getElementById(id).children);
}

each("form[data-download]", (form) => {
  form.onsubmit = async (event) => {
    event.preventDefault();
    form.querySelector("button").disabled = true;
    const lost = "The connection was lost, and links may have been made. Make the file for those who have not used theirs.";
    const words = await download(form).catch(() => lost);
    const notice = Object.assign(document.createElement("p"), { className: "notice", role: "status", textContent: words });
    const done = Object.assign(document.createElement("a"), { className: "button", href: form.dataset.download, textContent: "Done" });
    form.replaceChildren(form.querySelector("h2"), notice, done);
    await refresh("everyone", form.dataset.download).catch(() => {});
  };
});

// What a correction would change depends on these choices, so the page never shows one with the effects of another.
each("#choices", (form) => (form.onchange = () => form.submit()));
