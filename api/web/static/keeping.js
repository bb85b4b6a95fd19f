// What a person types outlives a reload or a sign-in, in its tab, until the desk has taken it. It is kept for that
// person and that gate alone, and a choice of action or title is never kept.
"use strict";

const PERSON = "#person";
const SENT = "#sent";
const CARRIED = "#carried";
const NEVER_KEPT = "[type=hidden], [type=file], [type=radio], [name=approver]";

const nameOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);
const propertyOf = (field) => (field.type === "checkbox" ? "checked" : "value");
const editable = all("#decision :is([name=content], [name=path], [data-edit])");
const EDITS = editable.map(nameOf);
const keptFor = (key) => JSON.parse(sessionStorage.getItem(key) ?? "{}");
const keep = (key, fields) => sessionStorage.setItem(key, JSON.stringify(fields));
const runOf = (key) => key.split(" ")[0];
const without = (fields, names) => Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
// What is done to a finding or to the sources leaves the decision still to be made.
const isOnTheSpot = (form, submitter) => [form, submitter].some((element) => element?.matches("[data-on-the-spot]"));

function forgetWhatIsOver() {
  const { person } = document.body.dataset;
  // The desk answers a form that it has taken with a redirect. So it does if it wants a sign-in first.
  const wasTaken = person && performance.getEntriesByType("navigation")[0]?.redirectCount > 0;
  if (wasTaken) sessionStorage.removeItem(sessionStorage.getItem(SENT));
  sessionStorage.removeItem(SENT);
  if (person && person !== sessionStorage.getItem(PERSON)) {
    sessionStorage.clear();
    sessionStorage.setItem(PERSON, person);
  }
}

// Reasons and ticks follow her to the gate that her own action opened. An edit or a selection fits only the old text.
function carryOver() {
  const [from, to] = [sessionStorage.getItem(CARRIED), decision?.dataset.keep];
  if (!from || one("#progress")) return;
  sessionStorage.removeItem(CARRIED);
  if (!to || from === to || runOf(from) !== runOf(to) || "sentBack" in document.body.dataset) return;
  const kept = keptFor(from);
  keep(to, without(kept, [...EDITS, "selection", "section"]));
  keep(from, { content: kept.content });
}

function restore(form) {
  form.autocomplete = "off"; // The browser's own keeping does not know who is signed in.
  if (!("sentBack" in document.body.dataset)) restoreFields(form, form);
}

function restoreFields(form, within) {
  const kept = keptFor(form.dataset.keep);
  for (const field of all(`:is(textarea, select, input):not(${NEVER_KEPT})`, within)) {
    const value = kept[nameOf(field)];
    if (value === undefined || value === field[propertyOf(field)]) continue;
    field[propertyOf(field)] = value;
    field.closest("details")?.setAttribute("open", "");
  }
}

function showWhetherEdited() {
  const note = one("#edited");
  if (!note || "known" in note.dataset) return;
  note.hidden = !editable.some(isEdited);
}

function isEdited(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return !field.selectedOptions[0].defaultSelected;
  return field.value !== field.defaultValue.replace(/\r\n?/g, "\n");
}

// What was typed at a gate that has closed since, or for a turn of a chat that has passed.
function showLeftOver(note) {
  const current = [...all("[data-keep]").map((form) => form.dataset.keep), sessionStorage.getItem(CARRIED)];
  const inSight = all("textarea").map((field) => field.value);
  const closed = Object.keys(sessionStorage).filter((key) => key.startsWith(`${note.dataset.run} `) && !current.includes(key));
  const texts = closed
    .map(keptFor)
    .flatMap((kept) => [kept.message, kept.reason, kept.title, kept.content])
    .filter((text) => text && !inSight.includes(text));
  note.querySelector("textarea").value = texts.join("\n\n");
  note.hidden = texts.length === 0;
  note.querySelector("button").onclick = () => {
    closed.forEach((key) => sessionStorage.removeItem(key));
    note.hidden = true;
  };
}

forgetWhatIsOver();
carryOver();
all("[data-keep]").forEach(restore);
all("#left-over").forEach(showLeftOver);
showWhetherEdited();

on("input", ({ target }) => {
  const key = target.form?.dataset.keep;
  if (!key || target.matches(NEVER_KEPT)) return;
  showWhetherEdited();
  keep(key, { ...keptFor(key), [nameOf(target)]: target[propertyOf(target)] });
});

on("submit", ({ target: form, submitter, defaultPrevented }) => {
  const key = form.dataset.keep;
  if (form.matches(".account")) {
    sessionStorage.clear();
  } else if (submitter?.name === "discard") {
    keep(key, without(keptFor(key), EDITS));
  } else if (isOnTheSpot(form, submitter)) {
    sessionStorage.setItem(CARRIED, decision.dataset.keep);
    if (submitter?.name === "dismiss") keep(key, without(keptFor(key), [`why-${submitter.value}`]));
  } else if (key && !defaultPrevented) {
    sessionStorage.setItem(SENT, key);
  }
});

on("htmx:beforeOnLoad", ({ detail: { elt, xhr } }) => {
  if (elt.dataset.keep && xhr.getResponseHeader("HX-Redirect")?.startsWith("./runs/")) sessionStorage.removeItem(elt.dataset.keep);
});
