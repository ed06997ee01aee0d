// The selected trace and allocator. They are stored in the URL's fragment, so a reload or a link restores them.
import {createHtml} from "../dom.js";
import {createButton} from "../widgets.js";

/** Returns {traceIndex, allocator, isIsolated, update(changes), toolbar}. `onChange()` follows each change. */
export function createSelection({traces, ranking}, onChange) {
  const allocators = ranking.map(row => row.algorithm);
  const createSelect = (names, onSelect) =>
    createHtml(
      "select",
      {autocomplete: "off", change: event => onSelect(event.target.selectedIndex)},
      names.map(name => createHtml("option", {}, name)),
    );
  const traceSelect = createSelect(
    traces.map(({trace}) => trace),
    traceIndex => updateSelection({traceIndex}),
  );
  const allocatorSelect = createSelect(allocators, index => updateSelection({allocator: allocators[index]}));
  const isolateButton = createButton("Isolate", () => updateSelection({isIsolated: !selection.isIsolated}), {
    title: "Hide the other allocators' lines",
  });
  const selection = {
    update: updateSelection,
    toolbar: createHtml(
      "div",
      {id: "selection", class: "toolbar"},
      traces.length > 1 && createHtml("label", {}, createHtml("span", {}, "Trace"), traceSelect),
      createHtml("label", {}, createHtml("span", {}, "Allocator"), allocatorSelect),
      isolateButton,
    ),
  };

  function assignSelection(changes) {
    Object.assign(selection, changes);
    traceSelect.selectedIndex = selection.traceIndex;
    allocatorSelect.selectedIndex = allocators.indexOf(selection.allocator);
    isolateButton.ariaPressed = selection.isIsolated;
  }

  function updateSelection(changes) {
    assignSelection(changes);
    const {traceIndex, allocator, isIsolated} = selection;
    history.replaceState(null, "", `#${new URLSearchParams({trace: traceIndex, allocator, isolate: isIsolated})}`);
    onChange();
  }

  function parseFragment() {
    const parameters = new URLSearchParams(location.hash.slice(1)),
      traceIndex = Number(parameters.get("trace"));
    return {
      traceIndex: traceIndex in traces ? traceIndex : 0,
      allocator: allocators.find(name => name === parameters.get("allocator")) ?? allocators[0],
      isIsolated: parameters.get("isolate") === "true",
    };
  }

  assignSelection(parseFragment());
  addEventListener("hashchange", () => updateSelection(parseFragment()));
  return selection;
}

/** Marks each element whose `data-allocator` is `allocator`. */
export function markAllocator(allocator) {
  for (const element of document.querySelectorAll("[data-allocator]"))
    element.ariaCurrent = element.dataset.allocator === allocator ? "true" : null;
}
