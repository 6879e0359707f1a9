import { classes, html } from "../lib/html.js";

/** @typedef {import("../lib/html.js").Children} Children */

/**
 * @template Row
 * @typedef {{ title?: string, cell: (row: Row) => Children, numeric?: boolean }} Column
 */

/**
 * Rows of records. On a phone each row becomes a stack of labelled values, headed by its first.
 * A column without a title holds the row's actions.
 * @template Row
 * @param {{ label: string, rows: Row[], rowKey?: (row: Row) => unknown, empty?: Children,
 *   columns: Column<Row>[] }} props
 */
export function Table({ label, columns, rows, rowKey, empty }) {
  if (!rows.length && empty) return empty;
  const looks = columns.map(({ title, numeric }) => classes(numeric && "numeric", !title && "actions"));
  return html`<table class="table" aria-label=${label}>
    <thead><tr>
      ${columns.map(
        ({ title }, index) =>
          html`<th scope="col" class=${looks[index]}>${title ?? html`<span class="unseen">Actions</span>`}</th>`,
      )}
    </tr></thead>
    <tbody>
      ${rows.map(
        (row) => html`<tr key=${rowKey?.(row)}>
          ${columns.map(({ title, cell }, index) => html`<td class=${looks[index]} data-title=${title}>${cell(row)}</td>`)}
        </tr>`,
      )}
    </tbody>
  </table>`;
}
