// The searchable table of allocations. A row is an index into `resources`.
import {aliasKind, isAlive, kindNames, listBlockNames} from "./blocks.js";
import {createHtml, setChildren} from "./dom.js";
import {formatBytes, formatCount, formatCountedNoun} from "./format.js";
import {computeSum, listIndices} from "./numbers.js";
import {createDataTable, createNumberColumn, tablePageSize, toTextSortKey} from "./table.js";
import {createButton, createCard, createColorLabel} from "./widgets.js";

/** "Type 1, DEVICE_LOCAL, pool 0" becomes "Type 1, pool 0". */
const removeMemoryFlags = groupName => groupName.replace(/(?:, (?!pool )[^,]*)*(?=, pool |$)/, "");

/**
 * A field is {key, title}, where `key` names a column of `resources`: of indices into `resources.labels` for
 * `textFields`, and of numbers, negative if absent, for `numberFields`. A filter is {label, predicate(resource)}.
 * `onMatchesChange()` is called when the user changes the query or the filters.
 */
export function createAllocationTable({resources, textFields, numberFields, onSelect, onMatchesChange}) {
  const {labels, kind: kinds} = resources,
    ownSizes = resources.own_bytes ?? resources.size;
  let arrangement, blockNames, snapshot, table, lowerCaseLabels;
  let filters = [],
    matches = null;
  const hasFailed = resource => arrangement.block[resource] < 0;
  const getGroup = resource => arrangement.blocks.group[arrangement.block[resource]];

  const createTextColumn = ({key, title}, index) => ({
    title,
    isText: true,
    isAscending: true,
    getSortKey: resource => toTextSortKey(labels[resources[key][resource]]) || null,
    renderCell: resource =>
      labels[resources[key][resource]] ||
      (index === 0 && createHtml("span", {class: "absent"}, `(no ${title.toLowerCase()})`)),
  });
  const createOptionalColumn = (title, getValue) => ({
    ...createNumberColumn(title, getValue, value => value !== null && formatCount(value)),
    isAscending: true,
  });
  const [firstColumn, ...otherTextColumns] = textFields.map(createTextColumn);
  const columns = [
    firstColumn,
    createNumberColumn(
      "Size",
      resource => (kinds[resource] === aliasKind ? resources.size : ownSizes)[resource],
      formatBytes,
    ),
    ...otherTextColumns,
    {
      title: "Type",
      isText: true,
      isAscending: true,
      getSortKey: resource => kindNames[kinds[resource]],
      renderCell: resource => createColorLabel(`--kind-${kinds[resource]}`, kindNames[kinds[resource]]),
    },
    ...numberFields.map(({key, title}) =>
      createOptionalColumn(title, resource => (resources[key][resource] < 0 ? null : resources[key][resource])),
    ),
    {
      title: "Pool",
      isText: true,
      isAscending: true,
      getSortKey: resource => getGroup(resource) ?? null,
      renderCell: resource => !hasFailed(resource) && removeMemoryFlags(arrangement.groups[getGroup(resource)]),
    },
    {
      title: "Block",
      isAscending: true,
      getSortKey: resource => arrangement.block[resource],
      renderCell: resource =>
        hasFailed(resource) ? createHtml("span", {class: "bad"}, "failed") : blockNames[arrangement.block[resource]],
    },
    createOptionalColumn("Offset", resource => (hasFailed(resource) ? null : arrangement.offset[resource])),
  ];

  const searchInput = createHtml("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the allocations",
    input: () => setFilters(filters),
  });
  const filterButtons = createHtml("span", {class: "filters"});
  const summary = createHtml("output", {});
  const element = createCard(
    "allocations",
    "Allocations",
    `Search by ${textFields.map(({title}) => title.toLowerCase()).join(", ")}, type, pool or exact size in bytes. ` +
      "The map highlights the matches, and shows the selected row.",
    createHtml("div", {class: "toolbar"}, searchInput, filterButtons),
    summary,
  );
  element.style.setProperty("--row-count", Math.min(tablePageSize, ownSizes.length));

  /** Each distinct text is searched once, not once for each allocation. */
  function createTermPredicate(term) {
    lowerCaseLabels ??= labels.map(label => label.toLowerCase());
    const [labelMatches, kindMatches, groupMatches] = [
      lowerCaseLabels,
      kindNames,
      arrangement.groups.map(name => name.toLowerCase()),
    ].map(texts => texts.map(text => text.includes(term)));
    const number = /^\d[\d,]*$/.test(term) ? Number(term.replaceAll(",", "")) : NaN;
    return resource =>
      textFields.some(({key}) => labelMatches[resources[key][resource]]) ||
      kindMatches[kinds[resource]] ||
      (hasFailed(resource) ? "failed".includes(term) : groupMatches[getGroup(resource)]) ||
      resources.size[resource] === number;
  }

  function updateMatches() {
    const terms = searchInput.value.toLowerCase().split(/\s+/).filter(Boolean);
    const predicates = [...filters.map(filter => filter.predicate), ...terms.map(createTermPredicate)];
    matches =
      predicates.length === 0
        ? null
        : ownSizes.map((_, resource) => predicates.every(predicate => predicate(resource)));
  }

  function updateRows() {
    const rows = table.setFilter(resource => isAlive(resources, resource, snapshot) && (!matches || matches[resource]));
    summary.textContent =
      `${formatCountedNoun(rows.length, matches ? "matching row" : "row")}, ` +
      formatBytes(computeSum(rows.map(resource => ownSizes[resource])));
  }

  function setFilters(newFilters) {
    filters = newFilters;
    setChildren(
      filterButtons,
      filters.map(filter =>
        createButton(
          `${filter.label} ×`,
          () => {
            setFilters(filters.filter(other => other !== filter));
            element.focus({preventScroll: true});
          },
          {"aria-label": `Remove the filter ${filter.label}`},
        ),
      ),
    );
    updateMatches();
    updateRows();
    onMatchesChange();
  }

  /** Replaces the query and the filters. */
  function resetFilters(newFilters) {
    searchInput.value = "";
    setFilters(newFilters);
  }

  function showSnapshot(newArrangement, newSnapshot) {
    if (newArrangement === arrangement && newSnapshot === snapshot) return;
    snapshot = newSnapshot;
    if (newArrangement !== arrangement) {
      arrangement = newArrangement;
      blockNames = listBlockNames(arrangement);
      updateMatches();
      table?.updateOrder();
    }
    if (!table) {
      table = createDataTable({
        label: "Allocations",
        columns,
        rows: listIndices(ownSizes.length),
        sortIndex: 1,
        onSelect,
      });
      element.append(table.element);
    }
    updateRows();
  }

  /** With `shouldReveal`, shows the row's page, and clears a filter that excludes it. */
  function markResource(resource, shouldReveal) {
    if (shouldReveal && resource !== undefined && matches && !matches[resource]) resetFilters([]);
    table.markRow(resource, shouldReveal);
  }

  element.tabIndex = -1;
  return {element, showSnapshot, markResource, resetFilters, getMatches: () => matches};
}
