// Small components that both pages use. A color is the name of a CSS variable.
import {createHtml} from "./dom.js";
import {attachTooltip, showFocusTooltip} from "./tooltip.js";

export function createPageHeader(title, note) {
  document.title = `${title} · Ashlar`;
  return createHtml("header", {}, createHtml("h1", {}, title), createHtml("p", {}, note));
}

export const createCard = (id, title, note, ...children) =>
  createHtml("section", {id}, createHtml("h2", {}, title), createHtml("p", {}, note), children);

export const createButton = (label, onClick, attributes = {}) =>
  createHtml("button", {type: "button", click: onClick, ...attributes}, label);

export const createColorLabel = (color, label) =>
  createHtml("span", {}, createHtml("i", {class: "key", style: `background: var(${color})`}), label);

export const createLegend = items =>
  createHtml(
    "div",
    {class: "legend"},
    items.map(({color, label}) => createColorLabel(color, label)),
  );

/** `parts` are {color, label, value}, and `maxValue` fills the width. */
export function createStackedBar(parts, maxValue, formatValue) {
  const labels = parts.map(({label, value}) => `${label}: ${formatValue(value)}`);
  const getLines = () => parts.map(({color}, index) => createColorLabel(color, labels[index]));
  const bar = createHtml(
    "div",
    {
      class: "bar",
      role: "img",
      tabindex: 0,
      "aria-label": labels.join(", "),
      keyup: event => event.key === "Tab" && showFocusTooltip(bar, 0, bar.offsetHeight, getLines()),
    },
    parts.map(({color, value}) =>
      createHtml("i", {style: `background: var(${color}); width: ${(100 * value) / maxValue || 0}%`}),
    ),
  );
  return attachTooltip(bar, getLines);
}

/** `panels` are {label, element}. Shows one at a time, initially the first. */
export function createTabs(panels) {
  const buttons = panels.map(({label}, index) => createButton(label, () => selectPanel(index)));
  function selectPanel(selectedIndex) {
    for (const [index, {element}] of panels.entries()) {
      element.hidden = index !== selectedIndex;
      buttons[index].ariaPressed = index === selectedIndex;
    }
  }
  selectPanel(0);
  return [createHtml("div", {class: "toolbar"}, buttons), panels.map(({element}) => element)];
}
