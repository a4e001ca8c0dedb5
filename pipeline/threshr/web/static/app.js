// Every screen works without this file. It adds the keys, and keeps the live screens fresh.
"use strict";

const REFRESH_MILLISECONDS = 3000;
const STALE_MILLISECONDS = 20000;

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input")) return;
  const target = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key.toLowerCase());
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) {
    target.focus();
    target.select();
  } else {
    target.click();
  }
});

// After Back, a browser would show what was typed last above the earlier results.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});

// Many sites refuse to be shown in a frame, and Airflow's frame cannot open a tab. So Airflow's own page opens it.
document.addEventListener("click", (event) => {
  const link = event.composedPath().find((one) => one.matches?.("a[href]")); // a suggestion's is in a shadow root
  if (!window.frameElement || !link || !/^https?:$/.test(link.protocol)) return;
  if (link.origin === location.origin && !("outside" in link.dataset)) return;
  event.preventDefault();
  const outer = window.frameElement.ownerDocument.createElement("a");
  Object.assign(outer, { href: link.href, target: "_blank", rel: "noreferrer" }).click();
});

// A wide table would open at its first column, wherever the heading stands that was just clicked.
const sorted = document.querySelector(".grid [aria-sort]");
if (sorted && new URLSearchParams(location.search).has("sort")) {
  const grid = sorted.closest(".grid");
  grid.scrollLeft = sorted.offsetLeft + sorted.offsetWidth - grid.offsetLeft - grid.clientWidth;
}

const focusable = (part) => [...part.querySelectorAll("a, summary, button, [tabindex]")];

// Returns false if the reader is typing or selecting in it, and so it was left as it is.
async function refresh(live) {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(STALE_MILLISECONDS) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  if (!fresh) throw new Error(`the server answered ${response.status}`);
  for (const open of live.querySelectorAll("details[open][id]")) fresh.querySelector(`#${CSS.escape(open.id)}`)?.setAttribute("open", "");
  if (fresh.innerHTML === live.innerHTML) return true;
  if (live.querySelector("input:focus") || !getSelection().isCollapsed) return false;
  const focused = focusable(live).indexOf(document.activeElement);
  // What was typed stays, or its button would do something else than the reader saw.
  const fields = () => [...live.querySelectorAll("input[aria-label]")];
  const typed = new Map(fields().map((field) => [field.getAttribute("aria-label"), field.value]));
  live.replaceChildren(...fresh.childNodes);
  for (const field of fields()) field.value = typed.get(field.getAttribute("aria-label")) ?? field.value;
  focusable(live)[focused]?.focus({ preventScroll: true });
  return true;
}

async function keepFresh(live) {
  const notice = Object.assign(document.createElement("p"), { className: "notice stale", role: "status", hidden: true });
  live.before(notice);
  let freshAt = new Date();
  for (;;) {
    await new Promise((wake) => setTimeout(wake, REFRESH_MILLISECONDS));
    if (document.hidden) continue;
    let why = "";
    try {
      if (await refresh(live)) freshAt = new Date();
      else if (new Date() - freshAt > STALE_MILLISECONDS) why = "It waits while you type or select.";
    } catch {
      why = "The server does not answer, or your log-in has ended.";
      for (const pill of live.querySelectorAll(".pill.live")) Object.assign(pill, { className: "pill", textContent: "Unknown" });
    }
    notice.textContent = why && `This is as it was at ${freshAt.toLocaleTimeString()}. ${why}`;
    notice.hidden = !why;
  }
}

const live = document.getElementById("live");
if (live) keepFresh(live);
