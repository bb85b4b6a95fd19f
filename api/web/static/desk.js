// What the pages add to plain forms and htmx: keys, local times and copying.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const on = (type, handle) => document.addEventListener(type, handle);

// A key only chooses. It takes Ctrl-Enter to decide, so no stray key approves anything.
on("keydown", (event) => {
  if (event.isComposing || event.altKey || event.repeat) return;
  const typing = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (event.ctrlKey || event.metaKey) {
    if (event.key === "Enter") (event.target.form ?? one("#decision"))?.querySelector(".primary")?.click();
  } else if (event.key === "Enter" && event.target.matches("#decision input")) {
    event.preventDefault();
  } else if (typing) {
    if (event.key === "Escape") event.target.blur();
  } else if (event.key === "j" || event.key === "k") {
    const rows = all(".row");
    rows[rows.indexOf(document.activeElement) + (event.key === "j" ? 1 : -1)]?.focus();
  } else {
    const target = all("[data-key]").find((element) => element.dataset.key === event.key);
    if (!target) return;
    event.preventDefault();
    target.click();
    const field = target.name === "action" && (target.value === "edit" ? "content" : "reason");
    (field ? target.form.elements[field] : target).focus();
  }
});

on("input", ({ target }) => {
  if (target.matches(".card [name=title]")) one("[name=choice][value=own]").checked = true;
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
  const button = event.target.closest("[data-copy]");
  if (button && copyRichText(button.dataset.copy, one(".prose").innerText)) button.textContent = button.dataset.copied;
});

// The newer clipboard API needs HTTPS, which a desk on an office network may lack.
function copyRichText(html, text) {
  const fill = (event) => {
    event.clipboardData.setData("text/html", html);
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
on("htmx:afterRequest", ({ detail }) => {
  one("#offline").hidden = detail.xhr.status > 0 && detail.xhr.status < 500;
});

function inLocalTime(root) {
  for (const time of all("time", root)) {
    time.textContent = new Date(time.dateTime).toLocaleString(navigator.languages, { dateStyle: "medium", timeStyle: "short" });
  }
}
inLocalTime(document);
on("htmx:load", ({ target }) => inLocalTime(target));
