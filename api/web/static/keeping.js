// A form outlives a reload or a sign-in, in its tab. It is kept whole, so that a note never comes back without its
// action, and by gate, so that it never lands on another draft.
"use strict";

const fieldsOf = (form) => all("textarea, select, input:not([type=hidden], [type=file], [name=approver])", form);
const isSwitch = (field) => field.matches("[type=radio], [type=checkbox]");
const nameOf = (field) => (isSwitch(field) ? `${field.name}=${field.value}` : field.name);
const stateOf = (field) => (isSwitch(field) ? field.checked : field.value);
const keptKeys = () => Object.keys(sessionStorage);

for (const form of all("[data-keep]")) {
  const kept = JSON.parse(sessionStorage.getItem(form.dataset.keep) ?? "{}");
  const isFresh = !one("[role=alert]"); // Else the desk has sent the form back, with what it held.
  for (const field of fieldsOf(form)) {
    if (!isFresh || !(nameOf(field) in kept) || kept[nameOf(field)] === stateOf(field)) continue;
    field[isSwitch(field) ? "checked" : "value"] = kept[nameOf(field)];
    field.closest("details")?.setAttribute("open", "");
  }
}

on("input", ({ target: { form } }) => {
  if (!form?.dataset.keep) return;
  const touched = fieldsOf(form).filter((field) => isSwitch(field) || field.value !== field.defaultValue);
  sessionStorage.setItem(form.dataset.keep, JSON.stringify(Object.fromEntries(touched.map((f) => [nameOf(f), stateOf(f)]))));
});

// What has counted, or has started a run, is not kept.
const counted = one("[data-forget]")?.dataset.forget;
keptKeys().forEach((key) => key.endsWith(` ${counted}`) && sessionStorage.removeItem(key));
on("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.elt.dataset.keep && detail.xhr.getResponseHeader("HX-Redirect")) sessionStorage.removeItem(detail.elt.dataset.keep);
});

const leftOver = one("#left-over");
if (leftOver) {
  const closed = keptKeys().filter((key) => key.startsWith(`${leftOver.dataset.run} `) && key !== one("#decision")?.dataset.keep);
  const texts = closed.map((key) => JSON.parse(sessionStorage.getItem(key))).flatMap((kept) => [kept.reason, kept.title, kept.content]);
  leftOver.querySelector("textarea").value = texts.filter(Boolean).join("\n\n");
  leftOver.hidden = !texts.some(Boolean);
  leftOver.querySelector("button").onclick = () => {
    closed.forEach((key) => sessionStorage.removeItem(key));
    leftOver.hidden = true;
  };
}
