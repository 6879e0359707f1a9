/** @typedef {{ mark: " " | "+" | "-", text: string }} Line */

const MAX_CELLS = 4_000_000;

/** The lines of both texts, by their longest common subsequence. @param {string} before @param {string} after @returns {Line[]} */
export function diff(before, after) {
  const [old, next] = [before.split("\n"), after.split("\n")];
  const width = next.length + 1;
  // Past the limit the table stays empty, and the walk below matches only lines that meet.
  const fits = old.length * next.length <= MAX_CELLS;
  const common = new Uint16Array(fits ? (old.length + 1) * width : 0);
  const length = (/** @type {number} */ i, /** @type {number} */ j) => common[i * width + j] ?? 0;
  for (let i = old.length - 1; fits && i >= 0; i--) {
    for (let j = next.length - 1; j >= 0; j--) {
      common[i * width + j] =
        old[i] === next[j] ? length(i + 1, j + 1) + 1 : Math.max(length(i + 1, j), length(i, j + 1));
    }
  }
  /** @type {Line[]} */
  const lines = [];
  for (let i = 0, j = 0; i < old.length || j < next.length; ) {
    if (old[i] === next[j]) {
      lines.push({ mark: " ", text: old[i++] });
      j++;
    } else if (j === next.length || (i < old.length && length(i + 1, j) >= length(i, j + 1))) {
      lines.push({ mark: "-", text: old[i++] });
    } else lines.push({ mark: "+", text: next[j++] });
  }
  return lines;
}
