// The keyboard, and what makes a decision deliberate. Every shortcut needs Alt, so no prose holds one.
"use strict";

// On a Mac, Option alone types letters such as å and é.
const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const FIELDS = "textarea, select, input:not([type=radio], [type=checkbox])";
const decision = one("#decision");

// Whether the person has turned to the decision on this very page. What a form came back with does not count.
let isAttended = false;

on("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (isShortcut(event)) {
    followShortcut(event);
  } else if (key === "Enter" && target.matches(".dismissing input")) {
    event.preventDefault(); // The field is part of the decision's form, which this must not confirm.
    if (!event.repeat) target.nextElementSibling.click();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!event.repeat) confirmForm(target.form ?? decision);
  } else if (key === "Enter" && target.matches("#decision input")) {
    event.preventDefault();
  } else if (key === "Tab") {
    isAttended = true;
  } else if (target.matches(FIELDS)) {
    if (key === "Escape") target.blur();
  } else if (event.repeat && (key === "Enter" || key === " ") && target.matches("a, button")) {
    event.preventDefault();
  } else if (isTyping(event)) {
    takeStrayTyping(target);
  }
});

on("click", (event) => {
  // The second half of a double click may land on a page that its first half opened.
  if (event.detail > 1 && event.target.closest("form button:not([type=button]), .actions")) event.preventDefault();
  else if (event.target.closest(".panel, .cards, .editor")) isAttended = true;
});

on("input", ({ target }) => {
  // A browser's autofill also fills fields that have no focus.
  if (target.matches(".card [name=title]:focus")) one("[name=choice][value=own]").checked = true;
});

addEventListener("pageshow", ({ persisted }) => {
  const [visit] = performance.getEntriesByType("navigation");
  if (persisted || (visit?.type === "back_forward" && !isAttended)) undoChoice();
  if (persisted) location.reload();
});

function isShortcut(event) {
  return event.altKey && event.ctrlKey === IS_MAC && !event.metaKey && (IS_MAC || !event.getModifierState("AltGraph"));
}

// Space is left to scroll the page.
function isTyping({ key, ctrlKey, metaKey }) {
  return !ctrlKey && !metaKey && (/^\S$/u.test(key) || key === "Process" || key === "Dead");
}

function followShortcut(event) {
  const byPosition = event.code.match(/^(?:Key|Digit)(.)$/)?.[1] ?? { Comma: ",", Period: "." }[event.code];
  const key = (/^[a-z/,.]$/i.test(event.key) ? event.key : byPosition)?.toLowerCase();
  const rows = all(".row");
  if (rows.length && (key === "j" || key === "k")) {
    event.preventDefault();
    rows[rows.indexOf(document.activeElement) + (key === "j" ? 1 : -1)]?.focus();
    return;
  }
  const target = all("[data-key]").find((element) => element.dataset.key === key);
  if (!target) return;
  event.preventDefault();
  if (event.repeat) return;
  target.click();
  if (target.name === "action") target.form.elements[target.value === "edit" ? "content" : "reason"].focus();
  else target.focus({ preventScroll: target.matches(".stepper *") });
}

function confirmForm(form) {
  const isChosen = one("[name=action]:checked:not([value=pick]), [name=choice]:checked");
  if (form === decision && !(isChosen && isAttended)) one("#unchosen")?.removeAttribute("hidden");
  else form?.querySelector("button.primary")?.click();
}

on("change", ({ target }) => {
  if (target.matches("[name=action], [name=choice]")) one("#unchosen").hidden = true;
});

// Whoever types with no field in focus is not looking at the decision. The words are kept, and the choice is not.
function takeStrayTyping(focused) {
  undoChoice();
  const field = one("[data-typing]");
  if (field) {
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  } else if (focused.matches("a, button")) {
    focused.blur();
  }
}

// Pick does nothing until a title is chosen, and Edit is what keeps the editor in sight.
function undoChoice() {
  isAttended = false;
  for (const radio of all("[name=action]:not([value=edit]), [name=choice]")) radio.checked = radio.value === "pick";
}

// Whoever turns back to the claims and findings is not about to approve or reject.
function leaveTheDecision() {
  for (const radio of all("[name=action]:is([value=approve], [value=arrived], [value=reject])")) radio.checked = false;
}
on("focusin", ({ target }) => {
  if (target.closest("#chosen, .findings, [popover]")) leaveTheDecision();
});

if (IS_MAC) all("kbd.shortcut").forEach((hint) => hint.classList.add("mac"));
