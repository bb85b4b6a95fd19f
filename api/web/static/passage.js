// From a selection in the rendered draft to the stretch of its Markdown that is to be revised or edited.
// Offsets count code points, with each line end as one. The desk converts them for a draft that has CRLF.
"use strict";

const IN_A_WORD = /^(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}]/u;

const markdown = () => [...decision.elements.content.defaultValue];
const lengthOf = (text) => [...text].length;
const startOf = (piece) => Number(piece.dataset.at);
const endOf = (piece) => Number(piece.dataset.end ?? startOf(piece) + lengthOf(piece.textContent));

function selectionInDraft() {
  const selection = getSelection();
  if (selection.isCollapsed || !byId("draft")) return null;
  const range = selection.getRangeAt(0);
  return range.intersectsNode(byId("draft")) && selection.toString().trim() ? range : null;
}

// A piece that shows something else than was typed, such as an entity, is taken whole or not at all.
function selectedPartOf(piece, range) {
  const offsetOf = (node, offset) => {
    const before = new Range();
    before.setStart(piece, 0);
    before.setEnd(node, offset);
    return lengthOf(before.toString());
  };
  const from = piece.contains(range.startContainer) ? offsetOf(range.startContainer, range.startOffset) : 0;
  const to = piece.contains(range.endContainer) ? offsetOf(range.endContainer, range.endOffset) : lengthOf(piece.textContent);
  if (![...piece.textContent].slice(from, to).join("").trim()) return null;
  if ("end" in piece.dataset) return wholeOf(piece);
  return { piece, start: startOf(piece) + from, end: startOf(piece) + to };
}

const wholeOf = (piece) => ({ piece, start: startOf(piece), end: endOf(piece) });

function stretchOf(parts) {
  // A footnote is shown at the end, wherever it was typed.
  const inOrder = parts.toSorted((a, b) => a.start - b.start);
  const [first, last, text] = [inOrder[0], inOrder.at(-1), markdown()];
  const cutsAWord = (at) => IN_A_WORD.test(text[at - 1] ?? "") && IN_A_WORD.test(text[at] ?? "");
  let [start, end] = [first.start, last.end];
  while (/\s/.test(text[start])) start++;
  while (/\s/.test(text[end - 1])) end--;
  while (cutsAWord(start)) start--;
  while (cutsAWord(end)) end++;
  // Half of a link or of bold type would leave a delimiter with no partner.
  for (const marked of all("#draft [data-from]")) {
    if (marked.contains(first.piece) === marked.contains(last.piece)) continue;
    start = Math.min(start, marked.dataset.from);
    end = Math.max(end, marked.dataset.to);
  }
  return [start, end];
}

function setPassage(stretch) {
  const field = decision.elements.selection;
  field.value = stretch;
  field.dispatchEvent(new Event("input", { bubbles: true })); // So it is kept with what is typed.
  showPassage();
}

function showPassage() {
  const box = byId("passage-to-revise");
  if (!box) return;
  const [start, end] = decision.elements.selection.value.split("-").map(Number);
  box.hidden = !end;
  box.querySelector(".quoted").textContent = end ? markdown().slice(start, end).join("") : "";
  const isToBeRevised = end && decision.elements.action.value === "revise";
  CSS.highlights?.set("to-revise", new Highlight(...(isToBeRevised ? rangesWithin(start, end) : [])));
}

function rangesWithin(start, end) {
  const pieces = all("#draft [data-at]").filter((piece) => startOf(piece) < end && start < endOf(piece));
  return pieces.map((piece) => {
    const range = new Range();
    range.selectNodeContents(piece);
    if (piece.lastChild instanceof Text && !("end" in piece.dataset)) {
      const unitsUpTo = (offset) => [...piece.textContent].slice(0, Math.max(0, offset - startOf(piece))).join("").length;
      range.setStart(piece.lastChild, unitsUpTo(start));
      range.setEnd(piece.lastChild, unitsUpTo(end));
    }
    return range;
  });
}

// The editor may already hold changes, which have moved the passage.
function editAt(parts) {
  const [start, end] = stretchOf(parts);
  const [before, passage] = [markdown().slice(0, start).join(""), markdown().slice(start, end).join("")];
  const editor = decision.elements.content;
  const at = editor.value.startsWith(before + passage) ? before.length : editor.value.indexOf(passage);
  if (ON_A_PHONE.matches) chooseCard(null);
  one("[name=action][value=edit]").click();
  if (at >= 0) editor.setSelectionRange(at, at);
  editor.focus(); // A browser scrolls to a caret, and not to a selection.
  if (at >= 0) editor.setSelectionRange(at, at + passage.length);
}

function reviseOnly(parts) {
  if (parts.length === 0) return;
  setPassage(stretchOf(parts).join("-"));
  getSelection().removeAllRanges();
  if (ON_A_PHONE.matches) chooseCard(null);
  one("[name=action][value=revise]").click();
  decision.elements.reason.focus();
  byId("confirm").scrollIntoView({ block: "nearest" });
}

function reviseSelection() {
  const range = selectionInDraft();
  if (!range) return;
  const touched = all("#draft [data-at]").filter((piece) => range.intersectsNode(piece));
  reviseOnly(touched.map((piece) => selectedPartOf(piece, range)).filter(Boolean));
}

function offerToRevise() {
  const [button, range] = [byId("revise-selection"), selectionInDraft()];
  button.hidden = !range;
  if (!range) return;
  const lastLine = [...range.getClientRects()].findLast((line) => line.width > 0) ?? range.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - button.offsetWidth - 8;
  button.style.left = `${scrollX + Math.max(8, Math.min(lastLine.right - button.offsetWidth / 2, rightmost))}px`;
  button.style.top = `${scrollY + lastLine.bottom}px`;
}

if (byId("passage-to-revise")) {
  showPassage();
  on("selectionchange", offerToRevise);
  on("change", ({ target }) => target.name === "action" && showPassage());
  // Pressing the button would else clear the selection before the click.
  byId("revise-selection").addEventListener("mousedown", (event) => event.preventDefault());
  on("click", ({ target }) => {
    const { reviseClaim, editClaim } = target.dataset;
    if (reviseClaim) reviseOnly(piecesOfClaim(reviseClaim).map(wholeOf));
    else if (editClaim) editAt(piecesOfClaim(editClaim).map(wholeOf));
    else if (target.closest("#revise-selection, [name=action][value=revise]")) reviseSelection();
    else if (target.matches("#passage-to-revise button")) setPassage("");
  });
}
