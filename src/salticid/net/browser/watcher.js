// Runs before the page's own scripts. tab.py calls `look` until the page settles, then `read`.
(() => {
  const due = new Map();
  const { setTimeout: set, clearTimeout: clear } = window;
  window.setTimeout = (action, delay, ...rest) => {
    const timer = set(action, delay, ...rest);
    due.set(timer, performance.now() + (Number(delay) || 0));
    set(() => due.delete(timer), delay);
    return timer;
  };
  window.clearTimeout = (timer) => {
    due.delete(timer);
    clear(timer);
  };

  // The page's size, or null while it is loading or has a timer due within `span` milliseconds.
  function look(span) {
    const horizon = performance.now() + span;
    if (document.readyState === "loading" || [...due.values()].some((at) => at < horizon)) {
      return null;
    }
    return `${document.all.length} ${document.documentElement?.textContent.length}`;
  }

  // A copy of the node as it is shown: shadow trees in place, and nothing from <noscript>.
  function shown(node, inert) {
    if (node.localName === "noscript") return [];
    const copy = inert.importNode(node, false);
    const slotted = node.localName === "slot" ? node.assignedNodes?.() : null;
    for (const child of slotted?.length ? slotted : (node.shadowRoot ?? node).childNodes) {
      copy.append(...shown(child, inert));
    }
    return [copy];
  }

  // The HTML, with a link to where a script tried to go.
  function read(onward, most) {
    const inert = document.implementation.createHTMLDocument();
    const [root] = shown(document.documentElement, inert);
    if (onward) {
      const link = inert.createElement("a");
      link.href = link.textContent = onward;
      (root.querySelector("body") ?? root).append(link);
    }
    const html = `<!doctype html>${root.outerHTML}`;
    return html.length > most ? null : html;
  }

  Object.defineProperty(window, "salticid", { value: Object.freeze({ look, read }) });
})();
