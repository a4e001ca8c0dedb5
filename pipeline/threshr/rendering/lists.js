// Scrolls a page step by step and presses "load more". It keeps the rows that a virtual list drops on the way.
({ all, roots, rest, morePattern }) => {
  const MAX_PANES = 5, MIN_PANE_PIXELS = 150, MAX_ROWS = 20000;
  const STEP = 0.75;  // of a pane's height, so that two views overlap
  const MORE = new RegExp(`^(?:${morePattern})$`, "iu");
  const seen = new Map();  // by pane, its rows by their key
  let stops = [];  // of this pass: each pane, and how far it reached when the pass began

  const isPane = element => element.clientHeight >= MIN_PANE_PIXELS && element.scrollHeight > element.clientHeight + 1
    && element !== document.documentElement && !["visible", "clip"].includes(getComputedStyle(element).overflowY);
  const panes = () => [document.scrollingElement, ...all("*").filter(isPane).sort((a, b) => b.clientWidth - a.clientWidth)]
    .filter(Boolean).slice(0, MAX_PANES);
  const keyOf = row => (row.textContent + (row.shadowRoot?.textContent ?? "")).trim()
    + [row, ...row.querySelectorAll("a")].map(link => link.getAttribute("href") ?? "").join("");

  // The largest elements that are lower than the pane, from `top` to `bottom` of all that it scrolls.
  function* rowsOf(pane, top, bottom, parent = pane) {
    const origin = (pane === document.scrollingElement ? 0 : pane.getBoundingClientRect().top) - pane.scrollTop;
    for (const element of [...parent.children, ...parent.shadowRoot?.children ?? []]) {
      const box = element.getBoundingClientRect(), y = box.top - origin;
      const height = Math.max(box.height, element.scrollHeight);
      if (height && (y > bottom || y + height < top)) continue;
      const style = getComputedStyle(element), isTall = !height || height > pane.clientHeight * STEP;
      if (style.display === "none" || (element !== document.body && isPane(element))) continue;
      if (isTall && (element.childElementCount || element.shadowRoot)) {
        yield* rowsOf(pane, top, bottom, element);
      } else if (height && !["fixed", "sticky"].includes(style.position) && keyOf(element)) {
        yield { element, key: keyOf(element), y, height, x: box.left, width: box.width };
      }
    }
  }

  const noteRows = pane => {
    const rows = seen.get(pane) ?? seen.set(pane, new Map()).get(pane);
    for (const row of rowsOf(pane, pane.scrollTop, pane.scrollTop + pane.clientHeight)) {
      if (rows.size >= MAX_ROWS) return;
      const { element } = row, parents = [];
      for (let node = element.parentNode; node; node = node.parentNode ?? node.host) parents.push(node);
      const tag = element.localName, attributes = [...element.attributes].map(({ name, value }) =>
        ` ${name}="${value.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`).join("");
      const shadowRoots = [...roots(element).slice(1), ...element.shadowRoot ? roots(element.shadowRoot) : []];
      rows.set(row.key, { ...row, parents, html: `<${tag}${attributes}>${element.getHTML({ shadowRoots })}</${tag}>` });
    }
  };

  const covers = (other, row) => {
    const x = row.x + row.width / 2, y = row.y + row.height / 2;
    return other.x <= x && x <= other.x + other.width && other.y <= y && y <= other.y + other.height;
  };
  // A list may have been drawn anew with its rows, and a table's row can stand nowhere else.
  const homeOf = ({ parents }) => {
    const home = parents.find(node => node.isConnected);
    return home === parents[0] ? home : home.querySelector(parents[0].localName ?? "*") ?? home;
  };

  return {
    height: () => panes().reduce((sum, pane) => sum + pane.scrollHeight, 0),
    beginPass() {
      stops = panes().map(pane => ({ pane, end: pane.scrollHeight - pane.clientHeight }));
    },
    // Returns whether there was a step left.
    async scrollStep() {
      for (; stops.length; stops.shift()) {
        const { pane, end } = stops[0], before = pane.scrollTop;
        if (before >= end - 1) continue;
        if (pane !== document.scrollingElement) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
        noteRows(pane);
        pane.scrollTo({ top: Math.min(before + pane.clientHeight * STEP, end), behavior: "instant" });
        if (pane.scrollTop <= before) continue;
        await rest();
        noteRows(pane);
        return true;
      }
      return false;
    },
    // Returns whether there was such a button.
    pressMore() {
      const button = all("button, a, [role=button], input[type=button]").findLast(element =>
        MORE.test((element.innerText || element.value || "").replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "").replace(/\s+/g, " "))
        && element.checkVisibility() && !element.disabled
        && !(element.form && element.type !== "button")
        && /^(#?|javascript:.*)$/.test(element.closest("a")?.getAttribute("href") ?? ""));
      button?.click();
      return Boolean(button);
    },
    // Marks with a comment where each dropped row stood, and returns their HTML. The page's scripts never see them.
    // What gave way to something else in its place, as a placeholder or a clock does, was not dropped.
    markDroppedRows() {
      const dropped = [];
      for (const [pane, rows] of seen) {
        if (!pane.isConnected) continue;
        const shown = [...rowsOf(pane, -Infinity, Infinity)], keys = new Set(shown.map(row => row.key));
        const isHidden = ({ element, key }) => element.isConnected && keyOf(element) === key;
        const lost = [...rows.values()].filter(row => !keys.has(row.key) && !isHidden(row) && !shown.some(other => covers(other, row)));
        for (const row of lost.sort((a, b) => a.y - b.y || a.x - b.x)) {
          const home = homeOf(row);
          let next = shown.find(other => other.y > row.y && home.contains(other.element))?.element;
          while (next && next.parentNode !== home) next = next.parentNode;
          home.insertBefore(document.createComment(`threshr-row-${dropped.push(row.html) - 1}`), next ?? null);
        }
      }
      return dropped;
    },
  };
}
