// Runs in each document before the page's own scripts. `window.__threshr` is what rendering/tab.py calls.
({ origin, storage, submitsForms, morePattern, shortChars }, makeLists, makeSections) => {
  const MAX_TIMER_MS = 1500, MAX_TIMER_DEPTH = 2, MAX_REST_MS = 300, MAX_LINES = 200;
  const CHROME = "nav, header, footer, aside, dialog, [role=navigation], [role=banner], [role=contentinfo], [role$=dialog]";
  const SPINNERS = "[aria-busy=true], [class*=spinner], [class*=skeleton], [role=progressbar]:not([aria-valuenow])";

  if (location.origin === origin) {
    for (const [area, items] of Object.entries(storage)) {
      for (const [key, value] of Object.entries(items)) {
        if (window[area].getItem(key) === null) window[area].setItem(key, value);
      }
    }
  }
  // These workers' requests would pass the gateway by. A page can do without a shared one if it sees that there is
  // none, but many register a service worker unasked, and then use what they get.
  delete window.SharedWorker;
  if (navigator.serviceWorker) {
    const registration = Object.assign(new EventTarget(), {
      scope: `${location.origin}/`, installing: null, waiting: null, active: null,
      update: async () => registration, unregister: async () => true,
    });
    navigator.serviceWorker.register = async () => registration;
    Object.defineProperty(navigator.serviceWorker, "ready", { value: Promise.resolve(registration) });
  }
  if (!submitsForms) {
    HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
    addEventListener("submit", event => { event.preventDefault(); event.stopImmediatePropagation(); }, true);
  }

  // A short timer may be about to fill the page. One that keeps setting itself again is a clock or a poll.
  const timers = new Set(), { setTimeout: set, clearTimeout: clear } = window;
  let depth = 0;
  window.setTimeout = (callback, delay, ...rest) => {
    if (typeof callback !== "function") return set(callback, delay, ...rest);
    const own = depth + 1;
    const id = set(() => {
      timers.delete(id);
      depth = own;
      try { callback.apply(window, rest); } finally { depth = 0; }
    }, delay);
    if (own <= MAX_TIMER_DEPTH && !(delay > MAX_TIMER_MS)) timers.add(id);
    return id;
  };
  window.clearTimeout = id => { timers.delete(id); clear(id); };

  const roots = (root = document, found = []) => {
    found.push(root);
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots(element.shadowRoot, found);
    return found;
  };
  const all = selector => roots().flatMap(root => [...root.querySelectorAll(selector)]);
  const sizeOf = element => (element?.innerText ?? "").replace(/[\d\s]+/g, "").length;

  // Links are made absolute, since the script may have moved the page to another address.
  const rewrite = link => {
    const written = link.getAttribute("href");
    if (/^#(?![!/])/.test(written) || !link.href.startsWith?.("http")) return;
    const url = new URL(link.href);
    // Some routers name a heading as `#/page?id=heading`.
    const [, route, heading] = url.hash.match(/^(#!?\/[^?]*)\?id=([^&]*)$/) ?? [];
    const isHere = route === (location.hash.split("?")[0] || "#/") && url.pathname === location.pathname;
    if (route && isHere && (window.$docsify || document.getElementById(heading))) {
      link.setAttribute("href", `#${heading}`);
      return;
    }
    if (route && window.$docsify) url.hash = route;
    link.setAttribute("href", url.href);
  };

  // After a step or a press: two frames for the page to react in, and a moment more if it has set a timer to do so.
  const frame = () => new Promise(done => { requestAnimationFrame(done); set(done, 100); });
  const rest = async () => {
    const end = performance.now() + MAX_REST_MS;
    await frame();
    while (timers.size && performance.now() < end) await frame();
    await frame();
  };
  const lists = makeLists({ all, roots, rest, morePattern }), sections = makeSections({ rest });

  const tools = {
    ...lists,
    ...sections,
    // `lines` and `spins` are for telling whether a page with little prose shows a placeholder.
    measure() {
      const shadowed = roots().slice(1).reduce((sum, root) => sum + [...root.children].reduce((n, e) => n + sizeOf(e), 0), 0);
      const main = document.querySelector("main, [role=main]") ?? document.body;
      const shown = selector => [...main?.querySelectorAll(selector) ?? []].filter(element =>
        !element.parentElement.closest(CHROME) && element.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
      const less = selector => shown(selector).reduce((left, element) => left - sizeOf(element), sizeOf(main) + shadowed);
      const isShort = less(`${CHROME}, a`) <= shortChars;
      const texts = [main, ...roots().slice(1).flatMap(root => [...root.children])].map(element => element?.innerText ?? "");
      return {
        size: sizeOf(document.body) + shadowed,
        links: document.links.length,
        height: lists.height(),
        own: less(CHROME),
        lines: isShort ? texts.join("\n").split("\n").map(line => line.trim()).filter(Boolean).slice(-MAX_LINES) : [],
        spins: isShort && shown(SPINNERS).length > 0,
        busy: timers.size > 0 || document.readyState !== "complete",
      };
    },
    storage: () => location.origin === origin ? { localStorage: { ...localStorage }, sessionStorage: { ...sessionStorage } } : storage,
    html({ forwardsTo, maxChars }) {
      const rows = lists.markDroppedRows();
      sections.restoreSections();
      all("noscript").forEach(element => element.remove());
      all("a[href], area[href]").forEach(rewrite);
      const root = document.documentElement;
      const forward = document.createElement("meta");
      forward.httpEquiv = "refresh";
      forward.content = `0; url=${forwardsTo}`;
      const opening = root.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
      const inner = root.getHTML({ shadowRoots: roots().slice(1) }).replace(/<!--threshr-row-(\d+)-->/g, (_, n) => rows[n] ?? "");
      const html = `<!DOCTYPE html>${opening}${forwardsTo ? forward.outerHTML : ""}${inner}</html>`;
      return html.length > maxChars ? null : html;
    },
  };
  Object.defineProperty(window, "__threshr", { value: Object.freeze(tools) });
}
