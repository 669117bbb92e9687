// The search box: suggestions on focus and completions while typing.

const box = document.getElementById("query");
const list = document.getElementById("suggestions");
let asking = new AbortController();
let chosen = -1;

async function ask() {
  asking.abort();
  asking = new AbortController();
  const address = `/api/suggestions?${new URLSearchParams({ q: box.value })}`;
  try {
    const response = await fetch(address, { signal: asking.signal });
    show(response.ok ? await response.json() : []);
  } catch {
    // Overtaken by the next key, or the server is away. The box works without suggestions.
  }
}

function show(queries) {
  const options = queries.map((query, at) => {
    const option = document.createElement("li");
    return Object.assign(option, { id: `suggestion-${at}`, role: "option", textContent: query });
  });
  list.replaceChildren(...options);
  list.hidden = !options.length;
  box.ariaExpanded = !list.hidden;
  choose(-1);
}

function close() {
  asking.abort();
  show([]);
}

function choose(at) {
  chosen = at;
  [...list.children].forEach((option, each) => (option.ariaSelected = each === at));
  box.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
}

function move(step) {
  if (list.hidden) return ask();
  // The box itself is a stop on the way round, at -1.
  const stops = list.children.length + 1;
  choose(((chosen + 1 + step + stops) % stops) - 1);
}

function submit(option) {
  box.value = option.textContent;
  box.form.requestSubmit();
}

function onKey(event) {
  if (event.isComposing) return;
  if (event.key === "ArrowDown") move(1);
  else if (event.key === "ArrowUp") move(-1);
  else if (event.key === "Enter" && chosen >= 0) submit(list.children[chosen]);
  else if (event.key === "Escape" && !list.hidden) close();
  else return;
  event.preventDefault();
}

// "/" leads to the box. So does typing, while the box is empty and nothing else has the focus.
function reachBox(event) {
  if (event.target === box || event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = /^\S$/u.test(event.key) && !box.value && event.target === document.body;
  if (event.key === "/") event.preventDefault();
  else if (!isTyping) return;
  box.focus();
  box.select();
}

if (box) {
  box.addEventListener("focus", ask);
  box.addEventListener("input", ask);
  box.addEventListener("blur", close);
  box.addEventListener("keydown", onKey);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  list.addEventListener("click", (event) => event.target !== list && submit(event.target));
  document.addEventListener("keydown", reachBox);
}
