// Choosing a claim or a finding, and stepping through them. The page holds a card for each, as a template.
"use strict";

const ON_A_PHONE = matchMedia("(max-width: 52rem)");

let chosenCard = null;
// The last step that she was at. Its index says where to go on from, once it has been dealt with and is no step.
let lastStep = null;

const byId = (id) => document.getElementById(id);
const steps = () => byId("cards").dataset.steps.split(" ").filter(Boolean);
const claimCards = () => all("#cards > [data-claim]").map((card) => card.id);
const chosenClaimCard = () => byId(chosenCard)?.dataset.within ?? chosenCard;
const filled = (wording, values) => wording.replace(/{(\w+)}/g, (_, name) => values[name]);
const piecesOfClaim = (number) => all(`#draft [data-claim="${number}"]`);

function piecesOf(id) {
  const { claim, finding } = byId(id)?.dataset ?? {};
  if (claim) return piecesOfClaim(claim);
  return finding ? all(`#draft :is([data-finding="${finding}"], [data-n="${finding}"])`) : [];
}

function chooseCard(id) {
  chosenCard = byId(id) ? id : null;
  if (steps().includes(id)) lastStep = { id, index: steps().indexOf(id) };
  fillCard();
  showWhatIsChosen();
}

function fillCard() {
  const cards = [chosenCard, byId(chosenCard)?.dataset.within].map(byId).filter(Boolean);
  const shown = byId("chosen");
  shown.replaceChildren(...cards.map(copyOfCard));
  shown.hidden = cards.length === 0;
  shown.scrollTop = 0;
  showWhatDiffers(shown);
  if (decision) restoreFields(decision, shown);
}

// On a phone, a long passage can be taller than the card.
function showWhatDiffers(shown) {
  const differing = shown.querySelector(".claim-card > .evidence mark");
  if (differing) shown.scrollTop = differing.getBoundingClientRect().bottom + 32 - shown.getBoundingClientRect().bottom;
}

// The sentence is taken from the draft as it is shown, where its Markdown is gone and its differences are marked.
function copyOfCard(card) {
  const copy = card.content.cloneNode(true);
  const sentence = copy.querySelector(".sentence");
  let cell;
  for (const piece of sentence ? piecesOfClaim(card.dataset.claim) : []) {
    if (cell && cell !== piece.closest("td, th")) sentence.append(" · ");
    if (piece.previousElementSibling?.matches("br")) sentence.append(" ");
    cell = piece.closest("td, th");
    sentence.append(...piece.cloneNode(true).childNodes);
  }
  all("[data-n]", copy).forEach((number) => number.remove());
  return copy;
}

function showWhatIsChosen() {
  all("#draft .chosen").forEach((piece) => piece.classList.remove("chosen", "pointed-at"));
  const pieces = piecesOf(chosenCard);
  pieces.forEach((piece) => piece.classList.add("chosen"));
  pieces.find((piece) => piece.dataset.at)?.classList.add("pointed-at");
  const [stepCount, claimCount, claims] = [byId("step-count"), byId("claim-count"), claimCards()];
  const step = { number: steps().indexOf(chosenCard) + 1, count: steps().length };
  const claim = { number: claims.indexOf(chosenClaimCard()) + 1, count: claims.length };
  const { atStep, unstarted, none } = stepCount.dataset;
  stepCount.textContent = step.count ? filled(step.number ? atStep : unstarted, step) : none;
  claimCount.textContent = claim.count ? filled(claimCount.dataset[claim.number ? "atClaim" : "unstarted"], claim) : "";
  all("[data-step]").forEach((button) => (button.hidden = step.count === 0));
  all("[data-claim-step]").forEach((button) => (button.hidden = claim.count === 0));
  byId("inspector").hidden = !one("#cards > template");
}

function goToCard(id, piece = piecesOf(id)[0]) {
  leaveTheDecision();
  one("[name=view][value=read]")?.click();
  chooseCard(id);
  byId("inspector").parentElement.scrollTop = 0;
  bringIntoSight(piece);
}

// On a phone the card covers the lower part of the screen, and the claim must show above it.
function bringIntoSight(piece) {
  if (!piece?.offsetParent) return; // The editor is shown in the draft's place.
  const together = piece.dataset.claim ? piecesOfClaim(piece.dataset.claim) : [piece];
  const { top } = together[0].getBoundingClientRect();
  const { bottom } = together.at(-1).getBoundingClientRect();
  const free = innerHeight - (ON_A_PHONE.matches ? byId("inspector").offsetHeight : 0);
  if (top < 16 || bottom > free - 16) scrollBy(0, top - Math.max(16, (free - (bottom - top)) / 2));
}

function cardAfter(ids, index, by) {
  return ids.at((index < 0 && by < 0 ? -1 : index + by) % ids.length);
}

function stepBy(by) {
  if (steps().length === 0) return;
  let index = steps().indexOf(lastStep?.id);
  if (lastStep && index < 0) index = by > 0 ? lastStep.index - 1 : lastStep.index;
  goToCard(cardAfter(steps(), index, by));
}

function stepClaimBy(by) {
  const claims = claimCards();
  if (claims.length) goToCard(cardAfter(claims, claims.indexOf(chosenClaimCard()), by));
}

const cardOfFinding = (number) => one(`#finding-list [data-number="${number}"]`)?.dataset.card;

function chooseInDraft(target) {
  const piece = target.closest("[data-finding], [data-claim], [data-n]");
  // A click that ends a selection, or follows a link, is not a choice.
  if (!piece || target.closest("a[href]") || !getSelection().isCollapsed) return;
  const { finding, n, claim } = piece.dataset;
  goToCard(cardOfFinding(finding ?? n) ?? `claim-${claim}`, piece);
}

function tickAll() {
  const boxes = all("[name=ticked]");
  const areAllTicked = boxes.every((box) => box.checked);
  boxes.filter((box) => box.checked === areAllTicked).forEach((box) => box.click());
}

on("click", (event) => {
  const { target } = event;
  const { step, claimStep } = target.closest("button")?.dataset ?? {};
  if (step) stepBy(Number(step));
  else if (claimStep) stepClaimBy(Number(claimStep));
  else if (target.closest("#close-card")) chooseCard(null);
  else if (target.closest("#tick-all")) tickAll();
  else if (target.closest("#draft")) chooseInDraft(target);
  else if (target.closest("#finding-list li") && !target.closest("input, details")) {
    event.preventDefault();
    goToCard(target.closest("li").dataset.card);
    byId("chosen").focus({ preventScroll: true });
  }
});

on("keydown", ({ key, target }) => {
  if (key === "Escape" && chosenCard && !target.matches(FIELDS) && !one(":popover-open")) chooseCard(null);
});

// The browser says that a reason is missing, which spares her a page that says so.
on("click", (event) => {
  const button = event.target.closest("button[data-on-the-spot]");
  const why = button?.name === "dismiss" ? button.previousElementSibling : button && one("[data-always-needed]");
  if (!why || why.value.trim()) return;
  event.preventDefault();
  Object.assign(why, { value: "", required: true }).reportValidity();
  why.required = false;
});

// A check's result arrives under its form, which keeps its files for the submission.
on("htmx:oobAfterSwap", ({ target }) => {
  if (target.id !== "checked") return;
  lastStep = null;
  chooseCard(null);
  byId("result").focus({ preventScroll: true });
  byId("checked").scrollIntoView();
});
on("input", ({ target }) => {
  if (target.form?.id === "new" && target.name !== "approver") one("#outdated")?.removeAttribute("hidden");
});

if (byId("cards")) showWhatIsChosen();
