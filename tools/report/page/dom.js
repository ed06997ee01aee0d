// Element construction. Strings become text nodes only, so no name is ever parsed as markup.

/** An attribute whose value is a function is a listener for the event of that name. Falsy children are skipped. */
export function fillElement(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child);
  }
  return element;
}

export const createHtml = (tag, attributes, ...children) =>
  fillElement(document.createElement(tag), attributes, children);
export const createSvg = (tag, attributes, ...children) =>
  fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function setChildren(element, ...children) {
  element.replaceChildren();
  fillElement(element, {}, children);
}

export const formatBoxStyle = ({x, y, width, height}) =>
  `left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;

/** The position of a pointer event relative to `element`, in CSS pixels. */
export function getPointerPosition(element, {clientX, clientY}) {
  const box = element.getBoundingClientRect();
  return [clientX - box.left, clientY - box.top];
}

/** A keydown listener that calls `handlers[event.key]`, unless a modifier makes it a browser shortcut. */
export const createKeyListener = handlers => event => {
  if (!Object.hasOwn(handlers, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  handlers[event.key]();
};

/** Calls `draw` now, and again when the page's width or color scheme changes. */
export function drawOnLayoutChange(draw) {
  let drawnWidth;
  const redraw = () => {
    drawnWidth = document.body.clientWidth;
    draw();
  };
  // The first drawing may add a scroll bar, which changes the width without a resize event.
  new ResizeObserver(() => requestAnimationFrame(() => drawnWidth !== document.body.clientWidth && redraw())).observe(
    document.body,
  );
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  redraw();
}

export const readPageData = () => JSON.parse(document.getElementById("data").textContent);
