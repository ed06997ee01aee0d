// The page of `ashlar view`. For a diff, it shows the changes and then the newer dump.
import {aliasKind, sliceKind} from "../blocks.js";
import {createHtml, drawOnLayoutChange, readPageData, setChildren} from "../dom.js";
import {createExplorer} from "../explorer.js";
import {capitalizeText, formatBytes, formatChange, formatCount, formatCountedNoun} from "../format.js";
import {createButton, createCard, createPageHeader} from "../widgets.js";
import {createChangeTables, createTotalTables} from "./totals.js";
import {createTreemap} from "./treemap.js";
import {createWasteCards} from "./waste.js";

function createDumpHeader({dump, device, total, resources, old}) {
  const formatChildren = (childKind, singular, plural) => {
    const count = resources.kind.filter(kind => kind === childKind).length;
    return count ? ` and ${formatCount(count)} ${count === 1 ? singular : plural}` : "";
  };
  const contents =
    `${dump}: ${formatCountedNoun(total.allocations, "allocation")}` +
    formatChildren(sliceKind, "slice", "slices") +
    formatChildren(aliasKind, "alias", "aliases") +
    ` in ${formatCountedNoun(total.blocks, "memory object")}.` +
    (device && ` Device: ${device}.`);
  if (!old)
    return createPageHeader(
      `${formatBytes(total.live_bytes)} is live, of ${formatBytes(total.committed_bytes)} committed`,
      contents,
    );
  const formatBytesChange = key => formatChange(total[key] - old.total[key], formatBytes);
  return createPageHeader(
    `Live bytes changed by ${formatBytesChange("live_bytes")}, and committed bytes by ${formatBytesChange("committed_bytes")}`,
    `From ${old.dump} to ${contents}`,
  );
}

function showDump(data) {
  const {resources, total} = data;
  const explorer = createExplorer({
    resources,
    textFields: ["name", "tag", "origin"]
      .filter(key => key === "name" || key in data.totals)
      .map(key => ({key, title: capitalizeText(key)})),
    numberFields: resources.frame.some(frame => frame >= 0) ? [{key: "frame", title: "Frame"}] : [],
  });

  const newResources = new Set(data.new_resources);
  const newFilter = {label: "new", predicate: resource => newResources.has(resource)};
  /** Lists the allocations that have each of `attributes` that is defined. */
  function revealGroup(attributes, isNewOnly) {
    const filters = Object.entries(attributes)
      .filter(([, label]) => label !== undefined)
      .map(([key, label]) => ({
        label: label ? `${key}: ${label}` : `no ${key}`,
        predicate: resource => resources.labels[resources[key][resource]] === label,
      }));
    explorer.revealMatches(isNewOnly ? [...filters, newFilter] : filters);
  }

  const changesCard =
    data.old &&
    createCard(
      "changes",
      "What changed",
      Object.keys(data.changes).length
        ? `The greatest growth comes first. The cards below show ${data.dump}.`
        : "No tag, name or origin has a different total.",
      createChangeTables(data.changes, revealGroup),
      newResources.size > 0 &&
        createHtml(
          "div",
          {class: "toolbar"},
          createButton(`List the new allocations (${formatCount(newResources.size)})`, () => revealGroup({}, true)),
        ),
    );
  const treemap = createTreemap(resources, total.live_bytes, revealGroup);
  const hasTotals = Object.keys(data.totals).length > 0;
  const usageCard =
    hasTotals &&
    createCard(
      "usage",
      "What uses the memory",
      "Live bytes by tag, and within a tag by name. Select a tile or a row to list its allocations.",
      treemap.element,
      createTotalTables(data.totals, total.live_bytes, revealGroup),
    );

  setChildren(
    document.querySelector("main"),
    createDumpHeader(data),
    changesCard,
    usageCard,
    explorer.cards,
    createWasteCards(data, explorer.revealBlock),
  );
  drawOnLayoutChange(() => {
    if (hasTotals) treemap.drawTreemap();
    explorer.showSnapshot(data.arrangement, 0, total.committed_bytes);
  });
}

showDump(readPageData());
