// Every screen works without this file. It adds the keys, and keeps the overview fresh.
"use strict";

const REFRESH_MILLISECONDS = 3000;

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

const focusable = (part) => [...part.querySelectorAll("a, summary, button, [tabindex]")];

async function refresh(live) {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("live");
  if (!fresh || live.querySelector("input:focus") || !getSelection().isCollapsed) return;
  for (const open of live.querySelectorAll("details[open]")) fresh.querySelector(`#${open.id}`)?.setAttribute("open", "");
  if (fresh.innerHTML === live.innerHTML) return;
  const focused = focusable(live).indexOf(document.activeElement);
  live.replaceChildren(...fresh.childNodes);
  focusable(live)[focused]?.focus({ preventScroll: true });
}

async function keepFresh(live) {
  for (;;) {
    await new Promise((wake) => setTimeout(wake, REFRESH_MILLISECONDS));
    if (!document.hidden) await refresh(live).catch(() => {}); // the server may be restarting
  }
}

const live = document.getElementById("live");
if (live) keepFresh(live);
