import { ApiError, api, explain, url } from "./api.js";
import { useEffect, useRef, useState } from "./html.js";

/**
 * @template T
 * @typedef {{ value?: T, error?: ApiError, reload: () => Promise<void> }} Data
 */

/**
 * Runs `load` now and whenever `key` changes. The old value stays while a new one is on its way.
 * @template T
 * @param {() => Promise<T>} load @param {unknown} key @returns {Data<T>}
 */
export function useLoad(load, key) {
  const [state, setState] = useState(/** @type {{ value?: T, error?: ApiError }} */ ({}));
  const latest = useRef({ load, run: 0 }).current;
  latest.load = load;

  async function reload() {
    const run = ++latest.run;
    const next = await latest.load().then(
      (value) => ({ value }),
      (error) => ({ error: error instanceof ApiError ? error : new ApiError("unknown", explain(error)) }),
    );
    if (run === latest.run) setState(next); // a slow answer must not replace a newer one
  }

  useEffect(() => void reload(), [key]);
  return { ...state, reload };
}

/** What a GET route answers. A null path loads nothing. @param {string | null} path @returns {Data<any>} */
export const useData = (path) => useLoad(async () => (path ? api.get(path) : undefined), path);

/**
 * A list that its route gives in pages. `more` is set while there may be another.
 * @template Row
 * @param {string} path with a query string @param {string} field of the answer, which holds the rows
 * @param {(row: Row) => string | number} cursor the `before` that follows a row
 * @returns {Data<Row[]> & { more?: () => void }}
 */
export function usePages(path, field, cursor, size = 50) {
  const [wanted, setWanted] = useState({ path, pages: 1 });
  const pages = wanted.path === path ? wanted.pages : 1;
  const data = useLoad(async () => {
    /** @type {Row[]} */
    const rows = [];
    for (let page = 0; page < pages && rows.length === page * size; page++) {
      const before = page ? url`&before=${cursor(rows[rows.length - 1])}` : "";
      rows.push(...(await api.get(`${path}&limit=${size}${before}`))[field]);
    }
    return rows;
  }, `${pages} ${path}`);
  const full = data.value?.length === pages * size;
  return { ...data, more: full ? () => setWanted({ path, pages: pages + 1 }) : undefined };
}

/** Loads it again and again while `active`, for what sends no event. @param {Data<unknown>} data @param {unknown} active */
export function usePolling(data, active, milliseconds = 1000) {
  useEffect(() => {
    if (!active) return;
    const timer = setTimeout(data.reload, milliseconds);
    return () => clearTimeout(timer);
  }, [Boolean(active), data.value, data.error]);
}

/** `value`, once it has stopped changing. @template T @param {T} value */
export function useSettled(value, milliseconds = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
