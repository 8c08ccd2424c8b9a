// A link's key is behind its #. It goes from there into the form, and leaves the address bar.
function enter() {
  const key = location.hash.slice(1), form = document.getElementById("enter");
  if (!key || key === "main") return;
  history.replaceState(null, "", location.pathname);
  form.elements.key.value = key;
  form.submit();
}

enter();
addEventListener("hashchange", enter);
