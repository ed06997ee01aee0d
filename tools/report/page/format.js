// Numbers as text.

function formatScaled(value, step, units) {
  let unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.length; ++unit) value /= step;
  return `${value.toFixed(unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

export const formatCount = new Intl.NumberFormat("en").format;
export const formatBytes = value => formatScaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
export const formatShare = value => `${(100 * value).toFixed(1)}%`;
export const formatDuration = nanoseconds => formatScaled(nanoseconds, 1000, ["ns", "µs", "ms", "s"]);
export const formatCountedNoun = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
export const formatExactBytes = size =>
  size < 1024 ? formatBytes(size) : `${formatBytes(size)} (${formatCount(size)} B)`;
export const formatChange = (change, formatMagnitude) =>
  change === 0 ? "0" : `${change > 0 ? "+" : "−"}${formatMagnitude(Math.abs(change))}`;
export const capitalizeText = text => text[0].toUpperCase() + text.slice(1);

const formattersByUnit = {
  count: formatCount,
  bytes: formatBytes,
  share: formatShare,
  ratio: value => `${value.toFixed(3)}×`,
  nanoseconds: formatDuration,
  milliseconds: value => formatDuration(value * 1e6),
};

/** `value` is null if the metric does not apply. */
export const formatMetric = (value, unit) => (value === null ? "–" : formattersByUnit[unit](value));
