// What the pages add to plain forms and htmx: times, copying, and word of a lost connection.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const on = (type, handle) => document.addEventListener(type, handle);

on("input", ({ target }) => {
  if (target.dataset.mostBytes) {
    const bytes = [...target.files].reduce((sum, file) => sum + file.size, 0);
    target.setCustomValidity(bytes > target.dataset.mostBytes ? target.dataset.tooLarge : "");
  }
});

on("click", (event) => {
  const link = event.target.closest("[data-place]");
  if (link) {
    event.preventDefault();
    if (link.matches(".quoted")) one("[name=view][value=read]")?.click();
    document.getElementById(link.dataset.place)?.scrollIntoView({ block: "center" });
  }
  const button = event.target.closest("[data-copied]");
  if (button && copy(button.dataset.copy, button.dataset.copyText ?? one(".prose").innerText)) button.textContent = button.dataset.copied;
});

// The newer clipboard API needs HTTPS, which a desk on an office network may lack.
function copy(html, text) {
  const fill = (event) => {
    if (html) event.clipboardData.setData("text/html", html);
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  return document.execCommand("copy");
}

// A browser has six connections to a host, so a tab that is out of sight holds none open.
on("htmx:beforeRequest", (event) => {
  if (document.hidden && event.detail.pathInfo.requestPath.includes("/live")) event.preventDefault();
});
// A long poll would leave the warning up for as long as it waits.
on("htmx:configRequest", ({ detail }) => {
  if (!one("#offline").hidden && detail.path.includes("/live")) detail.parameters.wait = false;
});
// Only a poll is sent again by itself, so only a poll may say so.
on("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  const isAnswered = xhr.status > 0 && xhr.status < 500;
  if (requestConfig.verb === "post") one("#unsent").hidden = isAnswered;
  else if (requestConfig.elt.matches("[hx-trigger*=every]")) one("#offline").hidden = isAnswered;
});

// The button that sent the form may be far from where its problem is said.
on("htmx:afterSwap", ({ target }) => {
  if (target.matches("#problem:has(.note)")) target.scrollIntoView({ block: "nearest" });
});

function inLocalTime(root) {
  for (const time of all("time", root)) {
    time.textContent = new Date(time.dateTime).toLocaleString(navigator.languages, { dateStyle: "medium", timeStyle: "short" });
  }
}
inLocalTime(document);
on("htmx:load", ({ target }) => inLocalTime(target));

// A chat opens at what needs its reader now, unless the page has something to say at its top.
addEventListener("load", () => {
  const hasNews = one("main > [role=alert], main > .kept:not([hidden])");
  if ("resumed" in document.body.dataset) return;
  if (!one("#latest") || hasNews || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  (one("#asking") ?? one("#decision") ?? one("#ending") ?? one("#latest")).scrollIntoView();
  one(".composer textarea")?.focus({ preventScroll: true });
});

// It counts from the seconds that the desk gave, since this computer's clock may be set wrongly.
const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60, second: 1 });
const deadlines = new WeakMap();
function countDown() {
  for (const label of all("[data-seconds]")) {
    if (!deadlines.has(label)) deadlines.set(label, Date.now() + label.dataset.seconds * 1000);
    const seconds = (deadlines.get(label) - Date.now()) / 1000;
    const [unit, size] = UNITS.find(([, size]) => seconds >= 1.9 * size) ?? UNITS.at(-1);
    const words = new Intl.NumberFormat(document.documentElement.lang, { style: "unit", unit, unitDisplay: "long" });
    const time = words.format(Math.max(1, Math.round(seconds / size)));
    label.textContent = seconds > 0 ? label.dataset.left.replace("{time}", time) : label.dataset.over;
    label.classList.toggle("soon", seconds < 3 * 3600);
  }
}
countDown();
setInterval(countDown, 1000);
