// Runs before the page's own scripts. chromium.py calls `look` until the page settles, then `read`.
// While `askForMore` and `hasGrown` succeed, it does both again.
(() => {
  const ITEMS = "li,tr,article";
  const ITEMS_OF_LISTS = "li,tr";
  const CONTROLS = "button,[role=button],[onclick]:not(a),a:is(:not([href]),[href='#'],[href^='javascript:'])";
  const ELSEWHERE = "form,nav,header,aside,dialog,body>footer,[role=dialog],[aria-haspopup]";
  const NAMED = /(load|show|view)[-_]?more/i;
  const LOADS_COMMENTS = /(load|show|expand|more)\S*comment/i;
  const NEW_LETTERS = 30;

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

  // Endless scrolling waits for one of these two signals.
  const scrolled = new Set();
  const watched = [];
  const { addEventListener: listen } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, ...rest) {
    if (type === "scroll") scrolled.add(this ?? window);
    return listen.call(this, type, ...rest);
  };
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    watched.push([this, target]);
    return observe.call(this, target);
  };
  const { unobserve, disconnect } = IntersectionObserver.prototype;
  const forget = (isMeant) => watched.splice(0, Infinity, ...watched.filter((each) => !isMeant(each)));
  IntersectionObserver.prototype.unobserve = function (target) {
    forget(([observer, node]) => observer === this && node === target);
    return unobserve.call(this, target);
  };
  IntersectionObserver.prototype.disconnect = function () {
    forget(([observer]) => observer === this);
    return disconnect.call(this);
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

  const texts = new Set();
  const items = new Map(); // by link, as a list may drop its earlier items
  let shownLinks = new Set();
  let address;

  // Remembers what the page shows. Returns whether it had not shown some of that before.
  function takeStock() {
    const known = items.size;
    shownLinks = new Set();
    for (const link of document.querySelectorAll("a[href]")) {
      shownLinks.add(link.href);
      if (!items.has(link.href)) items.set(link.href, (link.closest(ITEMS) ?? link).outerHTML);
    }
    let letters = 0;
    for (const line of (document.body?.innerText ?? "").split("\n")) {
      if (!texts.has(line)) letters += line.replace(/\P{L}/gu, "").length;
      texts.add(line);
    }
    address = location.pathname + location.hash;
    return items.size > known || letters >= NEW_LETTERS;
  }

  function followsList(control) {
    let node = control;
    while (node.parentElement?.childElementCount === 1) node = node.parentElement;
    const before = node.previousElementSibling;
    return before !== null && (before.matches(ITEMS) || before.querySelector(`${ITEMS},a[href]`));
  }

  // The last button that is named for loading more, or else that stands alone after a list.
  function moreButton(forComments) {
    const controls = [...document.querySelectorAll(CONTROLS)].filter(
      (each) => !each.closest(ELSEWHERE) && !each.disabled && each.checkVisibility(),
    );
    const isNamed = (each) => NAMED.test(each.cloneNode(false).outerHTML);
    const isAlone = (each) => controls.every((other) => other === each || other.parentNode !== each.parentNode);
    const mayExtend = (each) => !each.closest(ITEMS_OF_LISTS) && isAlone(each) && followsList(each);
    // Each post may have such a button, and no style sheet hides those that are not needed.
    const loadsComments = (each) => LOADS_COMMENTS.test(each.className) && !/hidden/.test(each.className);
    if (forComments) return controls.findLast(loadsComments) ?? controls.findLast(isNamed);
    return controls.findLast(isNamed) ?? controls.findLast(mayExtend);
  }

  // The text of the button that `askForMore` would press.
  function moreLabel(forComments) {
    const button = moreButton(forComments);
    if (!button) return null;
    return [button.textContent.trim(), button.ariaLabel, button.title].join(" ").slice(0, 200);
  }

  // Scrolls to the end, and presses the button. Returns whether anything may come of it.
  function askForMore(mayPress, forComments) {
    if (address === undefined) takeStock();
    const button = mayPress ? moreButton(forComments) : null;
    scrollTo(0, document.documentElement.scrollHeight);
    if (button) {
      button.click();
      return true;
    }
    // Without style sheets the end is often in view already, so no signal would come by itself.
    for (const target of new Set([window, ...scrolled])) {
      if (target instanceof Element) target.scrollTop = target.scrollHeight;
      target.dispatchEvent(new Event("scroll"));
    }
    for (const [observer, target] of watched) {
      unobserve.call(observer, target);
      observe.call(observer, target);
    }
    return Boolean(scrolled.size || watched.length || window.onscroll);
  }

  // A button may instead lead to another view, which is not this page.
  function hasGrown() {
    const [links, from] = [shownLinks, address];
    const isNew = takeStock();
    const left = [...links].filter((link) => shownLinks.has(link));
    return isNew && (from === address || (links.size > 0 && left.length === links.size));
  }

  // The HTML, with a link to where a script tried to go.
  function read(onward, most) {
    const inert = document.implementation.createHTMLDocument();
    const [root] = shown(document.documentElement, inert);
    const dropped = new Set([...items].filter(([url]) => !shownLinks.has(url)).map(([, item]) => item));
    if (dropped.size) {
      const holder = root.querySelector("main") ?? root.querySelector("body") ?? root;
      holder.insertAdjacentHTML("beforeend", `<div>${[...dropped].join("")}</div>`);
    }
    if (onward) {
      const link = inert.createElement("a");
      link.href = link.textContent = onward;
      (root.querySelector("body") ?? root).append(link);
    }
    const html = `<!doctype html>${root.outerHTML}`;
    return html.length > most ? null : html;
  }

  const calls = Object.freeze({ look, read, moreLabel, askForMore, hasGrown });
  Object.defineProperty(window, "salticid", { value: calls });
})();
