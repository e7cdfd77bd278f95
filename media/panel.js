// Draws the parts that the extension sends, and reports clicks. The extension has escaped all text in them.
const vscode = acquireVsCodeApi();
const main = document.querySelector("main");

/** From each part's markup to its element. A part that has not changed is left alone, with its focus and selection. */
let drawn = new Map();
/** VS Code unloads a hidden page, so what the user unfolded and where they scrolled is kept outside it. */
let view = vscode.getState() ?? {};

window.addEventListener("message", ({ data: { id, parts } }) => {
  const isNew = id !== view.id;
  if (isNew) remember({ id, open: [], scroll: 0 });
  const wasEmpty = drawn.size === 0;
  const focused = document.activeElement;
  const focusedFixKey = focused.closest(".fix")?.dataset.key;

  draw(parts);
  for (const details of main.querySelectorAll("details")) details.open = view.open.includes(details.id);
  if (isNew || wasEmpty) window.scrollTo(0, view.scroll);
  else if (!focused.isConnected && document.hasFocus()) refocus(focused, focusedFixKey);
});

main.addEventListener("click", ({ target, detail: clicks }) => {
  const action = target.closest("[data-action]")?.dataset.action;
  // The second click of a double click would land on Rerun, which takes the place of Apply.
  if (action && clicks < 2) vscode.postMessage(`${view.id} ${action}`);
});

main.addEventListener(
  "toggle",
  () => remember({ open: [...main.querySelectorAll("details[open]")].map(({ id }) => id) }),
  { capture: true },
);

window.addEventListener("scroll", () => remember({ scroll: window.scrollY }), { passive: true });

vscode.postMessage("ready");

function draw(parts) {
  const next = new Map(parts.map((part) => [part, drawn.get(part) ?? elementOf(part)]));
  for (const [part, element] of drawn) if (!next.has(part)) element.remove();
  [...next.values()].forEach((element, index) => {
    if (main.children[index] !== element) main.insertBefore(element, main.children[index] ?? null);
  });
  drawn = next;
}

function elementOf(part) {
  const template = document.createElement("template");
  template.innerHTML = part;
  return template.content.firstElementChild;
}

/** Once Apply is gone, its fix gets the focus and not Rerun, so that a repeated Enter starts nothing. */
function refocus(removed, fixKey) {
  const buttons = [...main.querySelectorAll("[data-action]")];
  const fixes = [...main.querySelectorAll(".fix")];
  const target =
    buttons.find(({ dataset }) => dataset.action === removed.dataset.action) ??
    fixes.find(({ dataset }) => dataset.key === fixKey);
  target?.focus({ preventScroll: true });
}

function remember(change) {
  view = { ...view, ...change };
  vscode.setState(view);
}
