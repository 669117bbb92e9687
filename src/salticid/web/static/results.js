// The list of results: telling the server what is opened, and live search.

const hits = document.getElementById("hits");
const count = document.getElementById("count");
const live = document.getElementById("live");
let running = null;

function post(address, body, options) {
  const headers = { "Content-Type": "application/json" };
  return fetch(address, { method: "POST", headers, body, ...options });
}

function noteOpening(event) {
  const hit = event.target.closest("a")?.closest("[data-id]");
  if (!hit || event.button > 1) return;
  const opening = { query: hits.dataset.query, kind: hit.dataset.kind, id: Number(hit.dataset.id) };
  post("/api/openings", JSON.stringify(opening), { keepalive: true });
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const whole = (rest + read.value).split("\n");
    rest = whole.pop();
    yield* whole.map((line) => JSON.parse(line));
  }
}

async function followLiveSearch(signal) {
  const response = await post("/search/live", live.dataset.question, { signal });
  if (!response.ok || response.redirected) throw new Error("reload the page, and try again");
  let opened = "0 pages opened";
  for await (const update of lines(response)) {
    if (update.detail) throw new Error(update.detail);
    hits.innerHTML = update.html; // made and escaped by the server's own template
    opened = update.state;
    count.textContent = `Searching live: ${opened}`;
  }
  return opened;
}

async function searchLive() {
  if (running) return running.abort();
  running = new AbortController();
  live.textContent = "Stop";
  count.textContent = "Searching live";
  count.classList.add("working");
  try {
    count.textContent = `Done: ${await followLiveSearch(running.signal)}`;
  } catch (error) {
    count.textContent = running.signal.aborted ? "Stopped" : `Live search failed: ${error.message}`;
  }
  running = null;
  live.textContent = "Search live";
  count.classList.remove("working");
}

// Coming back to this page is no new search, and must show the same answer.
history.replaceState(null, "", hits.dataset.address + location.hash);
hits.addEventListener("click", noteOpening);
hits.addEventListener("auxclick", noteOpening);
if (live) {
  live.hidden = false;
  live.addEventListener("click", searchLive);
}
