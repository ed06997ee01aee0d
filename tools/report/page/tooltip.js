// The page's one tooltip, for mouse, touch and keyboard.
import {createHtml, getPointerPosition, setChildren} from "./dom.js";

const tooltip = document.getElementById("tooltip");
const tooltipProviders = new WeakMap();
/** Returns the current {lines, clientX, clientY}, or a falsy value. Evaluated again after each change. */
let getTooltipState = null;

/** `getLines(x, y)` returns the tooltip's lines for a position in `element`, or a falsy value. */
export function attachTooltip(element, getLines) {
  tooltipProviders.set(element, getLines);
  return element;
}

/** Call it after a redraw, so that the tooltip describes what is now shown. */
export function refreshTooltip() {
  const {lines, clientX, clientY} = getTooltipState?.() || {};
  tooltip.hidden = !lines || clientY < 0 || clientY > innerHeight;
  if (tooltip.hidden) return;
  setChildren(
    tooltip,
    lines.filter(Boolean).map(line => createHtml("div", {}, line)),
  );
  const computeStart = (position, size, limit) =>
    `${Math.max(0, position + 14 + size > limit ? position - 14 - size : position + 14)}px`;
  tooltip.style.left = 0;
  tooltip.style.top = computeStart(clientY, tooltip.offsetHeight, innerHeight);
  tooltip.style.left = computeStart(clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
}

function setTooltipSource(getState) {
  getTooltipState = getState;
  refreshTooltip();
}

function pinTooltip(element, x, y, getLines) {
  setTooltipSource(() => {
    const box = element.getBoundingClientRect();
    return element.isConnected && {lines: getLines(), clientX: box.left + x, clientY: box.top + y};
  });
}

/** Shows `lines` at a position in `element`, for as long as the focus stays where it is. */
export function showFocusTooltip(element, x, y, lines) {
  const focusedElement = document.activeElement;
  pinTooltip(element, x, y, () => document.activeElement === focusedElement && lines);
}

function findTooltipOwner({clientX, clientY}) {
  let element = document.elementFromPoint(clientX, clientY);
  while (element && !tooltipProviders.has(element)) element = element.parentElement;
  return element;
}

function onTooltipPointerEvent({clientX, clientY, pointerType}) {
  const point = {clientX, clientY};
  if (pointerType !== "touch") {
    setTooltipSource(() => {
      const owner = findTooltipOwner(point);
      return owner && {...point, lines: tooltipProviders.get(owner)(...getPointerPosition(owner, point))};
    });
    return;
  }
  // A touch has no hover, so its tooltip stays with the touched position until the next touch.
  const owner = findTooltipOwner(point);
  if (!owner) return setTooltipSource(null);
  const [x, y] = getPointerPosition(owner, point);
  pinTooltip(owner, x, y, () => tooltipProviders.get(owner)(x, y));
}

addEventListener("pointermove", onTooltipPointerEvent);
addEventListener("pointerdown", onTooltipPointerEvent);
addEventListener("pointercancel", () => setTooltipSource(null));
addEventListener("keydown", event => event.key === "Escape" && setTooltipSource(null));
addEventListener("scroll", refreshTooltip, {capture: true});
addEventListener("focusout", refreshTooltip);
document.documentElement.addEventListener(
  "pointerleave",
  event => event.pointerType !== "touch" && setTooltipSource(null),
);
