// A search box with results as you type. docs/web.md describes its attributes.
// It follows the ARIA combobox pattern. Crawled text only ever goes into text nodes.
(() => {
  "use strict";

  const PAUSE_MILLISECONDS = 60;
  const STALE_MILLISECONDS = 600; // after which the hits of an earlier query are taken down
  const TIMEOUT_MILLISECONDS = 15000;
  const MIN_WIDTH = 420;
  const MARGIN = 8;
  // Each part has a shadow root, where an important rule beats the page's. The hits are not inside the panel's,
  // since the page's own input could not name them to a screen reader there.
  const STYLE = `
    :host { all: unset !important; display: block !important; }
    :host(threshr-box) { width: 100% !important; max-width: 576px !important; }
    :host(threshr-panel) { display: contents !important; }
    * { box-sizing: border-box; }
    input, .panel { border: 1px solid var(--line); border-radius: 10px; background: var(--threshr-background, Canvas); color: var(--threshr-text, CanvasText);
      --line: color-mix(in srgb, currentColor 22%, transparent); }
    input { width: 100%; min-height: 44px; padding: 0 12px; font: inherit; font-size: max(16px, 1em); }
    .panel { inset: auto; margin: 0; padding: 0; overflow: hidden; flex-direction: column; box-shadow: 0 8px 28px #0003;
      font: 15px/1.35 system-ui, sans-serif; letter-spacing: normal; text-align: start; text-indent: 0; text-shadow: none; text-transform: none;
      white-space: normal; overflow-wrap: anywhere; }
    .panel:popover-open { display: flex; }
    .hits { overflow-y: auto; overscroll-behavior: contain; }
    .note, .footer { margin: 0; padding: 8px 12px; font-size: 13px; }
    .note { border-bottom: 1px solid var(--line); }
    .note:has(~ .footer[hidden]) { padding-block: 14px; border: 0; }
    .footer:not([hidden]) { display: flex; justify-content: space-between; gap: 12px; font-size: 12px; }
    .footer span, .about { opacity: .75; }
    @media (hover: none), (max-width: 400px) { .keys { display: none; } }
    a { display: block; min-height: 44px; padding: 8px 12px; border-bottom: 1px solid var(--line); color: inherit; text-decoration: none; }
    a:hover, :host([aria-selected=true]) a { background: color-mix(in srgb, var(--threshr-accent, Highlight) 16%, transparent); }
    :host([aria-selected=true]) a { outline: 2px solid var(--threshr-accent, Highlight); outline-offset: -2px; }
    mark { background: none; color: inherit; font-weight: 700; }
    .title, .path { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
    .title mark { text-decoration: underline 2px var(--threshr-accent, Highlight); text-underline-offset: 3px; }
    .about { display: flex; justify-content: space-between; gap: 12px; font-size: 12px; }
    time { flex: none; }
    .snippet { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; margin-top: 2px; overflow: hidden; font-size: 13px; }
    .status { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }`;

  const script = document.currentScript;
  const options = {
    api: new URL("../api/search", script.src).href,
    limit: "8",
    label: "Search",
    textNone: "No results",
    textCount: "Results: {count}",
    textCorrected: "Showing results for {query}",
    textWaiting: "Searching…",
    textFailed: "Search is not available just now",
    textKeys: "↑↓ choose · ↵ open · Esc close",
    ...script.dataset,
  };
  // A constructed sheet passes a Content-Security-Policy that forbids inline styles.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);

  function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  function shielded(tag, attributes, ...children) {
    const made = element(tag, attributes);
    Object.assign(made.attachShadow({ mode: "open" }), { adoptedStyleSheets: [sheet] }).append(...children);
    return made;
  }

  const filledIn = (text, values) => text.replace(/\{(query|count)\}/g, (_, name) => values[name] ?? "");

  function highlighted(text, ranges) {
    const letters = [...text]; // the ranges count code points
    const parts = [];
    let at = 0;
    for (const [start, end] of ranges) {
      parts.push(letters.slice(at, start).join(""), element("mark", {}, letters.slice(start, end).join("")));
      at = end;
    }
    return [...parts, letters.slice(at).join("")];
  }

  // Its host is left out where all the hits share one.
  function pathOf(hit, withHost) {
    const [, host = "", path = hit.url] = hit.url.match(/^https?:\/\/([^/]*)(.*)/) ?? [];
    const parts = path.replace(/(?:\bindex)?\.html?$/, "").split("/").filter(Boolean);
    const readable = (part) => new URLSearchParams(`=${part.replace(/[+&]/g, encodeURIComponent)}`).get(""); // never throws
    return [...(host && (withHost || !parts.length) ? [host] : []), ...parts.map(readable)].join(" › ");
  }

  function option(hit, id, withHost) {
    const section = hit.section && hit.section !== hit.title ? [` › ${hit.section}`] : [];
    const day = String(hit.fields.published ?? "").match(/^\d{4}-\d\d(?:-\d\d)?/) ?? [];
    const link = element(
      "a",
      { tabindex: "-1" },
      element("span", { class: "title", dir: "auto" }, ...highlighted(hit.title || hit.url, hit.title_highlights), ...section),
      element("span", { class: "about" }, element("bdi", { class: "path" }, pathOf(hit, withHost)), ...day.map((one) => element("time", {}, one))),
      element("span", { class: "snippet", dir: "auto" }, ...highlighted(hit.snippet, hit.highlights)),
    );
    if (/^https?:\/\//.test(hit.link)) link.href = hit.link;
    return Object.assign(shielded("threshr-hit", { id, role: "option", "aria-selected": "false" }, link), { link, page: hit.url });
  }

  function ownInput() {
    const input = element("input", { type: "search", "aria-label": options.label, placeholder: options.label, enterkeyhint: "search" });
    const box = shielded("threshr-box", { role: "search" }, input);
    // The page cannot see that these keys go to an input, and would take them for its shortcuts.
    for (const type of ["keydown", "keypress", "keyup"]) box.addEventListener(type, (event) => event.stopPropagation());
    if (document.body.contains(script)) script.after(box);
    else document.body.prepend(box);
    return input;
  }

  async function ask(parameters, signal) {
    const address = new URL(options.api, location.href);
    address.search = parameters;
    const unanswered = (error) => {
      const hint = error.name === "TypeError" ? ` Does it run, and with --allow-origin ${location.origin}?` : "";
      throw new Error(`${address.origin} did not answer: ${error.message}.${hint}`);
    };
    const response = await fetch(address, { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MILLISECONDS)]) }).catch(unanswered);
    if (response.ok) return response.json();
    const { error = "", fix = "" } = await response.json().catch(() => ({})); // a proxy's page is no JSON
    const hint = response.status === 401 ? "Visitors have no token, so serve it with --public-search." : fix;
    throw new Error(`${address.origin} answered ${response.status}: ${error} ${hint}`);
  }

  function attach(input) {
    const id = `threshr-${Math.random().toString(36).slice(2)}`; // a page may have several, even from several tags
    const list = shielded("threshr-hits", { id, role: "listbox", "aria-label": "Results" }, element("slot", {}));
    const note = element("p", { class: "note" });
    const count = element("span", {});
    const footer = element("p", { class: "footer", "aria-hidden": "true" }, count, element("span", { class: "keys" }, options.textKeys));
    // A popover lies in the top layer, where no ancestor can clip or cover it.
    const panel = element("div", { class: "panel", popover: "manual" }, note, element("div", { class: "hits", tabindex: "-1" }, element("slot", {})), footer);
    const status = element("span", { class: "status", role: "status" });
    const host = shielded("threshr-panel", {}, panel, status);
    const submitsForm = Boolean(options.input && input.form);
    const isOpen = () => panel.matches(":popover-open");
    let active = -1;
    let timer, request;

    host.append(list);
    input.after(host);
    const roles = { role: "combobox", "aria-autocomplete": "list", "aria-controls": id, "aria-expanded": "false", autocomplete: "off", autocapitalize: "off" };
    for (const [name, value] of Object.entries(roles)) input.setAttribute(name, value);

    function place() {
      if (!isOpen()) return;
      const { clientWidth } = document.documentElement;
      const box = input.getBoundingClientRect();
      const width = Math.min(Math.max(box.width, MIN_WIDTH), clientWidth - 2 * MARGIN);
      const [above, below] = [box.top - 2 * MARGIN, innerHeight - box.bottom - 2 * MARGIN];
      const isAbove = below < above / 3; // as for a box in the footer
      Object.assign(panel.style, {
        width: `${width}px`,
        left: `${Math.max(MARGIN, Math.min(box.left, clientWidth - width - MARGIN))}px`,
        top: isAbove ? "auto" : `${box.bottom + MARGIN / 2}px`,
        bottom: isAbove ? `${innerHeight - box.top + MARGIN / 2}px` : "auto",
        maxHeight: `min(640px, ${isAbove ? above : below}px)`,
      });
    }

    function select(index) {
      active = index;
      [...list.children].forEach((one, at) => one.setAttribute("aria-selected", at === index));
      if (index < 0) return input.removeAttribute("aria-activedescendant");
      input.setAttribute("aria-activedescendant", list.children[index].id);
      list.children[index].scrollIntoView({ block: "nearest" });
    }

    function setOpen(shouldOpen) {
      panel.togglePopover(shouldOpen);
      input.setAttribute("aria-expanded", shouldOpen && list.children.length > 0);
      select(-1);
      place();
    }

    function show(hits, message, counted = "") {
      const chosen = list.children[active]?.page;
      const hasHosts = new Set(hits.map((hit) => hit.url.split("/")[2])).size > 1;
      list.replaceChildren(...hits.map((hit, at) => option(hit, `${id}-${at}`, hasHosts)));
      Object.assign(note, { textContent: message, hidden: !message });
      footer.hidden = !hits.length;
      count.textContent = counted;
      status.textContent = [message, counted].filter(Boolean).join(". ");
      setOpen(Boolean(hits.length || message));
      select(hits.findIndex((hit) => hit.url === chosen)); // the arrow keys may have run ahead of the answer
    }

    function cancel() {
      clearTimeout(timer);
      request?.abort();
    }

    function close() {
      cancel();
      setOpen(false);
    }

    async function search(isTyping) {
      cancel();
      const query = input.value;
      if (!query.trim()) return show([], "");
      const { signal } = (request = new AbortController());
      const filters = [...(options.filter ?? "").split(";"), ...(submitsForm ? new FormData(input.form).getAll("filter") : [])];
      const rest = [["limit", options.limit], ["as_you_type", isTyping], ...filters.filter((one) => one.trim()).map((one) => ["filter", one.trim()])];
      const answerTo = (words) => ask(new URLSearchParams([["q", words], ...rest]), signal);
      timer = setTimeout(() => show([], filledIn(options.textWaiting, { query })), STALE_MILLISECONDS);
      try {
        let answer = await answerTo(query);
        const { suggestion } = answer;
        const isCorrected = suggestion && (!answer.total || Object.keys(answer.corrections).length);
        if (suggestion && !answer.total) answer = await answerTo(suggestion); // a quoted word is only given a suggestion
        if (signal.aborted) return;
        const values = { query, count: answer.total };
        const corrected = isCorrected ? filledIn(options.textCorrected, { ...values, query: suggestion }) : "";
        if (answer.hits.length) show(answer.hits, corrected, filledIn(options.textCount, values));
        else show([], filledIn(options.textNone, values));
      } catch (error) {
        if (signal.aborted) return;
        console.error(`threshr: ${error.message}`);
        show([], filledIn(options.textFailed, { query }));
      }
      clearTimeout(timer);
    }

    input.addEventListener("input", () => {
      cancel();
      select(-1);
      timer = setTimeout(search, PAUSE_MILLISECONDS, true);
    });
    input.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      const hits = list.children.length;
      if ((event.key === "ArrowDown" || event.key === "ArrowUp") && hits) {
        if (!isOpen()) setOpen(true);
        select(event.key === "ArrowDown" ? (active + 1) % hits : (Math.max(active, 0) + hits - 1) % hits);
      } else if (event.key === "Enter" && active >= 0) {
        list.children[active].link.click();
      } else if (event.key === "Enter" && !submitsForm) {
        search(false);
      } else if (event.key === "Escape" && isOpen()) {
        close();
      } else {
        if (event.key === "Tab") close();
        return;
      }
      event.preventDefault();
    });
    // A phone's "Done" key takes the focus to nowhere, and the reader still wants the results.
    input.addEventListener("blur", (event) => event.relatedTarget && !host.contains(event.relatedTarget) && close());
    document.addEventListener("pointerdown", (event) => event.composedPath().some((one) => one === input || one === host) || close());
    list.addEventListener("click", close); // a link to a section of this page loads nothing
    // The browser keeps a page as it was left, and after Back the list would cover the earlier results.
    addEventListener("pagehide", () => (cancel(), show([], "")));
    addEventListener("resize", place);
    addEventListener("scroll", place, { capture: true, passive: true });
  }

  function start() {
    const inputs = options.input ? [...document.querySelectorAll(options.input)] : [ownInput()];
    if (!inputs.length) console.error(`threshr: no element matches data-input="${options.input}".`);
    inputs.forEach(attach);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
