// Keeps a running crawl's figures and plot up to date, and reloads the page when it ends.

const PAUSE_MS = 1000;
const panel = document.getElementById("progress");
const offline = document.getElementById("offline");

async function update() {
  const response = await fetch("/crawl/progress").catch(() => null);
  offline.hidden = Boolean(response?.ok);
  if (response?.redirected) return location.replace("/crawl"); // signed out meanwhile
  // Made and escaped by the server's own template.
  if (response?.ok) panel.innerHTML = await response.text();
  if (panel.querySelector("[data-active=true]")) setTimeout(update, PAUSE_MS);
  else location.replace("/crawl");
}

setTimeout(update, PAUSE_MS);
