// From a selection in the rendered draft to the stretch of its Markdown that is to be revised.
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
  return `${start}-${end}`;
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
}

function reviseOnly(parts) {
  if (parts.length === 0) return;
  setPassage(stretchOf(parts));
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
  // Pressing the button would else clear the selection before the click.
  byId("revise-selection").addEventListener("mousedown", (event) => event.preventDefault());
  on("click", ({ target }) => {
    const { reviseClaim } = target.dataset;
    if (reviseClaim) reviseOnly(piecesOfClaim(reviseClaim).map(wholeOf));
    else if (target.closest("#revise-selection, [name=action][value=revise]")) reviseSelection();
    else if (target.matches("#passage-to-revise button")) setPassage("");
  });
}
