// The cards that show a dump's unused bytes: in total, by pool, and in the worst blocks.
import {formatBytes} from "../format.js";
import {computeMax, findMaxItem, listIndices} from "../numbers.js";
import {createDataTable, createNumberColumn, toTextSortKey} from "../table.js";
import {createCard, createLegend, createStackedBar} from "../widgets.js";

/** `onSelectBlock(id)` is called for a row's block, or for a pool's first block. */
export function createWasteCards(data, onSelectBlock) {
  const {total} = data;
  // The style sheet has a color for each key, which the comparison page shares.
  const categories = [{key: "live_bytes", label: "live"}, ...data.gaps];
  const listParts = row => categories.map(({key, label}) => ({label, color: `--${key}`, value: row[key]}));

  function createWasteTable(title, occupancies, onSelect) {
    const maxBytes = computeMax(occupancies.map(row => row.committed_bytes));
    const createBytesColumn = (columnTitle, key) =>
      createNumberColumn(columnTitle, row => occupancies[row][key], formatBytes);
    return createDataTable({
      label: `${title}s`,
      rows: listIndices(occupancies.length),
      sortIndex: 1,
      onSelect,
      columns: [
        {
          title,
          isText: true,
          isAscending: true,
          getSortKey: row => toTextSortKey(occupancies[row].name),
          renderCell: row => occupancies[row].name,
        },
        createBytesColumn("Wasted", "wasted_bytes"),
        createBytesColumn("Committed", "committed_bytes"),
        createBytesColumn("Largest gap", "largest_gap_bytes"),
        {
          title: "",
          renderCell: row =>
            occupancies[row].blocks === 0
              ? "no blocks"
              : createStackedBar(listParts(occupancies[row]), maxBytes, formatBytes),
        },
      ],
    }).element;
  }

  function selectPool(row) {
    const id = data.arrangement.blocks.group.indexOf(data.pool_map_indices[row]);
    if (id >= 0) onSelectBlock(id);
  }

  const worstGap = findMaxItem(data.gaps, gap => total[gap.key]);
  const finding =
    total.wasted_bytes === 0
      ? "Nothing is wasted."
      : `${formatBytes(total.wasted_bytes)} is unused. The greatest part, ${formatBytes(total[worstGap.key])}, is in ${worstGap.label}.`;
  return [
    createCard(
      "waste",
      "Where the waste is",
      finding,
      createStackedBar(listParts(total), total.committed_bytes, formatBytes),
      createLegend(
        listParts(total).map(({color, label, value}) => ({color, label: `${label}: ${formatBytes(value)}`})),
      ),
      createWasteTable("Pool", data.pools, selectPool),
    ),
    data.worst_blocks.length > 0 &&
      createCard(
        "worst",
        "Worst blocks",
        "By unused bytes. Select one to see it on the map.",
        createWasteTable("Block", data.worst_blocks, row => onSelectBlock(data.worst_block_map_indices[row])),
      ),
  ];
}
