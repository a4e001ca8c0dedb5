// Runs in each document before the page's own scripts. `window.__threshr` is what rendering/tab.py calls.
({ origin, storage, submitsForms }) => {
  const MAX_TIMER_MS = 1500, MAX_TIMER_DEPTH = 2;
  const MORE = new RegExp(
    "^(?:(?:load|show|view|see) (?:\\d+ )?(?:more|older)(?: [\\p{L}]+)?|more (?:results|posts|items|articles|stories)" +
    "|(?:mehr|weitere)(?: [\\p{L}]+)? (?:laden|anzeigen)|(?:charger|voir|afficher) plus|(?:cargar|ver|mostrar) más" +
    "|(?:carregar|ver|mostrar) mais|(?:carica|mostra) altr[oi]|meer (?:laden|tonen)|(?:laad|toon) meer" +
    "|(?:pokaż|załaduj) więcej|(?:показать|загрузить) ещ[её]|もっと見る|さらに表示|加载更多|查看更多|더 ?보기)$", "iu");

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

  const tools = {
    measure() {
      const shadowed = roots().slice(1).reduce((sum, root) => sum + [...root.children].reduce((n, e) => n + sizeOf(e), 0), 0);
      const size = sizeOf(document.body) + shadowed, main = document.querySelector("main, [role=main]");
      return {
        size,
        links: document.links.length,
        own: main ? sizeOf(main) + shadowed : size,
        busy: timers.size > 0 || document.readyState !== "complete",
      };
    },
    // Presses "load more", or else scrolls to the end. Returns whether there was either to do.
    extend() {
      const button = all("button, a, [role=button], input[type=button]").findLast(element =>
        MORE.test((element.innerText || element.value || "").replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "").replace(/\s+/g, " "))
        && element.checkVisibility() && !element.disabled
        && !(element.form && element.type !== "button")
        && /^(#?|javascript:.*)$/.test(element.closest("a")?.getAttribute("href") ?? ""));
      if (button) {
        button.click();
        return true;
      }
      const panes = all("main, main *, body > *, body > * > *, body > * > * > *").filter(element =>
        element.scrollHeight > element.clientHeight && element.clientHeight > innerHeight / 3);
      return [document.scrollingElement, ...panes].filter(Boolean).map(pane => {
        const before = pane.scrollTop;
        pane.scrollTo({ top: pane.scrollHeight, behavior: "instant" });
        return pane.scrollTop > before;
      }).includes(true);
    },
    storage: () => location.origin === origin ? { localStorage: { ...localStorage }, sessionStorage: { ...sessionStorage } } : storage,
    html({ forwardsTo, maxChars }) {
      all("noscript").forEach(element => element.remove());
      all("a[href], area[href]").forEach(rewrite);
      const root = document.documentElement;
      const forward = document.createElement("meta");
      forward.httpEquiv = "refresh";
      forward.content = `0; url=${forwardsTo}`;
      const opening = root.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
      const html = `<!DOCTYPE html>${opening}${forwardsTo ? forward.outerHTML : ""}${root.getHTML({ shadowRoots: roots().slice(1) })}</html>`;
      return html.length > maxChars ? null : html;
    },
  };
  Object.defineProperty(window, "__threshr", { value: Object.freeze(tools) });
}
