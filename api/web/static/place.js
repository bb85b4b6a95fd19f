// An editor's place in a draft outlives what she does to a finding, a reload, and verdicts that arrive as she reads.
"use strict";

const PLACE = "#place";

// It is tied to a piece of the text, since what stands above the draft may grow or shrink.
function placeNow() {
  const isInSight = (piece) => piece.getBoundingClientRect().bottom > 0 && piece.getBoundingClientRect().top < innerHeight;
  const piece = all("#draft [data-at].chosen").find(isInSight) ?? all("#draft [data-at]").find(isInSight);
  const anchor = piece && scrollY > 0 ? { at: startOf(piece), top: piece.getBoundingClientRect().top } : null;
  return { run: runOf(decision.dataset.keep), chosenCard, lastStep, anchor };
}

function scrollBackTo(anchor) {
  const piece = anchor && all("#draft [data-at]").findLast((each) => startOf(each) <= anchor.at);
  if (piece) scrollBy(0, piece.getBoundingClientRect().top - anchor.top);
}

function resumePlace() {
  const place = keptFor(PLACE);
  sessionStorage.removeItem(PLACE);
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (place.run !== runOf(decision.dataset.keep) || !(place.isToResume || isReload)) return;
  lastStep = place.lastStep;
  chooseCard(place.chosenCard);
  if (one("main > [role=alert]")) return; // What did not count is said at the top.
  document.body.dataset.resumed = "";
  scrollBackTo(place.anchor);
  if (!place.isToResume) return;
  bringIntoSight(piecesOf(chosenCard)[0]);
  byId("chosen").focus({ preventScroll: true });
}

function keepPlaceOnLeaving() {
  let isToResume = false;
  on("submit", ({ target: form, submitter }) => {
    const action = form === decision && form.elements.action?.value;
    const isAboutAPart = (action === "revise" && form.elements.selection.value) || (action === "edit" && chosenCard);
    isToResume = isOnTheSpot(form, submitter) || Boolean(isAboutAPart);
  });
  addEventListener("pagehide", () => keep(PLACE, { ...placeNow(), isToResume }));
}

function keepPlaceThroughUpdates() {
  let before = null;
  on("htmx:beforeSwap", ({ detail }) => {
    if (!detail.serverResponse?.includes('id="draft"')) return;
    // A new draft would take away her selection. The page asks again in two seconds.
    if (selectionInDraft()) detail.shouldSwap = false;
    else before = { ...placeNow(), card: byId(chosenCard)?.innerHTML, ticked: all("[name=ticked]:checked"), focused: document.activeElement };
  });
  on("htmx:afterSwap", () => {
    if (!before) return;
    const { anchor, card, ticked, focused } = before;
    before = null;
    for (const box of ticked.map(({ id }) => byId(id)).filter(Boolean)) box.checked = true;
    if (!focused.isConnected) byId(focused.id)?.focus({ preventScroll: true });
    if (byId(chosenCard)?.innerHTML !== card && !one("#chosen input:focus")) chooseCard(chosenCard);
    else showWhatIsChosen();
    showPassage();
    scrollBackTo(anchor);
  });
}

if (decision && byId("cards")) {
  resumePlace();
  keepPlaceOnLeaving();
  keepPlaceThroughUpdates();
}
