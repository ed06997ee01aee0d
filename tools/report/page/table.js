// A sortable table. Only one page of rows is in the DOM, so it holds any number of them.
import {createHtml, setChildren} from "./dom.js";
import {formatCount} from "./format.js";
import {clampNumber, listIndices} from "./numbers.js";
import {createButton} from "./widgets.js";

export const tablePageSize = 12;

/** A sort key that ignores case and orders "mesh 2" before "mesh 10". Intl.Collator is several times slower. */
export const toTextSortKey = text => text.toLowerCase().replace(/\d+/g, digits => digits.padStart(12, "0"));

/** A column of the numbers `getValue(row)`, which sorts largest first. */
export const createNumberColumn = (title, getValue, formatValue) => ({
  title,
  getSortKey: getValue,
  renderCell: row => formatValue(getValue(row)),
});

/** A stable sort. Rows whose key is null come last in both directions. */
function sortRows(rows, getSortKey, isAscending) {
  const keys = rows.map(getSortKey),
    sign = isAscending ? 1 : -1;
  const compareIndices = (lhs, rhs) =>
    (keys[lhs] === null) - (keys[rhs] === null) || (keys[lhs] < keys[rhs] ? -sign : keys[lhs] > keys[rhs] ? sign : 0);
  return listIndices(rows.length)
    .sort(compareIndices)
    .map(index => rows[index]);
}

/**
 * A column is {title, renderCell(row), getSortKey(row), isAscending, isText}; all but the first two are optional.
 * `sortIndex` is the column that is sorted initially. `onSelect(row)` is called when a row is activated.
 */
export function createDataTable({label, columns, rows, sortIndex, onSelect, pageSize = tablePageSize}) {
  let isAscending, sortedRows, filteredRows, markedRow;
  let pageIndex = 0,
    predicate = () => true;

  const headers = columns.map(({title, getSortKey, isText}, index) =>
    createHtml(
      "th",
      {scope: "col", class: isText ? "text" : ""},
      getSortKey ? createButton(title, () => onHeaderClick(index)) : title,
    ),
  );
  const body = createHtml("tbody", {});
  const previousButton = createButton("Previous", () => showPage(pageIndex - 1));
  const nextButton = createButton("Next", () => showPage(pageIndex + 1));
  const pageInput = createHtml("input", {
    type: "number",
    min: 1,
    "aria-label": "Page",
    change: () => showPage(Math.floor(pageInput.valueAsNumber || 1) - 1),
  });
  const pageCountText = createHtml("span", {});
  const pager = createHtml("div", {class: "toolbar pager"}, previousButton, pageInput, pageCountText, nextButton);

  // The button gives the row a tab stop. Its click bubbles to the row.
  const renderRow = row =>
    createHtml(
      "tr",
      {click: () => onSelect(row)},
      columns.map(({renderCell, isText}, index) =>
        index === 0
          ? createHtml("th", {scope: "row"}, createHtml("button", {type: "button"}, renderCell(row)))
          : createHtml(
              "td",
              {class: isText ? "text" : ""},
              isText ? createHtml("div", {}, renderCell(row)) : renderCell(row),
            ),
      ),
    );

  function updateMark() {
    for (const [index, element] of [...body.rows].entries())
      element.ariaCurrent = filteredRows[pageIndex * pageSize + index] === markedRow ? "true" : null;
  }

  function showPage(requestedIndex) {
    const pageCount = Math.max(1, Math.ceil(filteredRows.length / pageSize));
    pageIndex = clampNumber(requestedIndex, 0, pageCount - 1);
    setChildren(body, filteredRows.slice(pageIndex * pageSize, (pageIndex + 1) * pageSize).map(renderRow));
    updateMark();
    pager.hidden = rows.length <= pageSize;
    pageInput.max = pageCount;
    pageInput.value = pageIndex + 1;
    pageCountText.textContent = `of ${formatCount(pageCount)}`;
    // A `disabled` button would lose the focus.
    previousButton.ariaDisabled = pageIndex === 0;
    nextButton.ariaDisabled = pageIndex === pageCount - 1;
  }

  /** Returns the rows that satisfy `newPredicate`. */
  function setFilter(newPredicate) {
    predicate = newPredicate;
    filteredRows = sortedRows.filter(predicate);
    showPage(0);
    return filteredRows;
  }

  function updateOrder() {
    sortedRows = sortRows(rows, columns[sortIndex].getSortKey, isAscending);
    for (const [index, header] of headers.entries())
      header.ariaSort = index !== sortIndex ? null : isAscending ? "ascending" : "descending";
    setFilter(predicate);
  }

  function onHeaderClick(index) {
    isAscending = index === sortIndex ? !isAscending : columns[index].isAscending;
    sortIndex = index;
    updateOrder();
  }

  /** Marks `row`, and with `shouldReveal` shows its page. */
  function markRow(row, shouldReveal) {
    markedRow = row;
    const rowPageIndex = shouldReveal ? Math.floor(filteredRows.indexOf(row) / pageSize) : -1;
    if (rowPageIndex >= 0 && rowPageIndex !== pageIndex) showPage(rowPageIndex);
    else updateMark();
  }

  isAscending = columns[sortIndex].isAscending;
  updateOrder();
  const table = createHtml(
    "table",
    {class: "data", "aria-label": label},
    createHtml("thead", {}, createHtml("tr", {}, headers)),
    body,
  );
  return {
    element: createHtml("div", {}, createHtml("div", {class: "scroll"}, table), pager),
    setFilter,
    updateOrder,
    markRow,
  };
}
