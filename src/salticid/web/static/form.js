// Unfolds an option that the browser refuses, which would otherwise block the form unseen.

document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
