// The tables of live bytes by tag, name and origin, and of their changes in a diff.
import {createHtml} from "../dom.js";
import {formatBytes, formatChange, formatCount, formatShare, capitalizeText} from "../format.js";
import {listIndices} from "../numbers.js";
import {createDataTable, createNumberColumn, toTextSortKey} from "../table.js";
import {createTabs} from "../widgets.js";

/** `tables` has the columns of groups by attribute. `listColumns(groups)` gives the columns after the label. */
function createGroupTables(tables, listColumns, onSelect) {
  return createTabs(
    Object.entries(tables).map(([attribute, groups]) => {
      const labelColumn = {
        title: capitalizeText(attribute),
        isText: true,
        isAscending: true,
        getSortKey: row => toTextSortKey(groups.label[row]) || null,
        renderCell: row => groups.label[row] || createHtml("span", {class: "absent"}, `(no ${attribute})`),
      };
      const label = `By ${attribute}`;
      const {element} = createDataTable({
        label,
        columns: [labelColumn, ...listColumns(groups)],
        rows: listIndices(groups.label.length),
        sortIndex: 1,
        pageSize: 8,
        onSelect: row => onSelect({[attribute]: groups.label[row]}, groups.count_change?.[row] > 0),
      });
      return {label, element};
    }),
  );
}

/** A row calls `onSelect({[attribute]: label})`. */
export const createTotalTables = (totals, liveBytes, onSelect) =>
  createGroupTables(
    totals,
    groups => [
      createNumberColumn("Live", row => groups.bytes[row], formatBytes),
      createNumberColumn("Share", row => groups.bytes[row] / liveBytes, formatShare),
      createNumberColumn("Count", row => groups.count[row], formatCount),
    ],
    onSelect,
  );

/** A row calls `onSelect({[attribute]: label}, hasCountGrown)`. */
export const createChangeTables = (changes, onSelect) =>
  createGroupTables(
    changes,
    groups => [
      createNumberColumn(
        "Change",
        row => groups.bytes_change[row],
        change => createHtml("span", {class: change > 0 ? "bad" : ""}, formatChange(change, formatBytes)),
      ),
      createNumberColumn(
        "Count",
        row => groups.count_change[row],
        change => formatChange(change, formatCount),
      ),
      createNumberColumn("Live now", row => groups.bytes[row], formatBytes),
    ],
    onSelect,
  );
