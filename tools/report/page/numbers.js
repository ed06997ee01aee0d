// Arithmetic and searching on arrays.

export const computeSum = numbers => numbers.reduce((sum, number) => sum + number, 0);
export const computeMax = numbers => numbers.reduce((max, number) => Math.max(max, number), 0);
export const clampNumber = (value, min, max) => Math.max(min, Math.min(value, max));
export const listIndices = length => Array.from({length}, (_, index) => index);

/** The first item with the greatest `getKey(item)`, or undefined if `items` is empty. */
export function findMaxItem(items, getKey) {
  let maxItem, maxKey;
  for (const item of items) {
    const key = getKey(item);
    if (maxKey === undefined || key > maxKey) [maxItem, maxKey] = [item, key];
  }
  return maxItem;
}

/** The first index of `items` that satisfies `predicate`, which must hold for all later items too. */
export function findPartitionPoint(items, predicate) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (predicate(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
