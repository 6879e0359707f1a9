import { ApiError, api, explain } from "./api.js";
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

/** `value`, once it has stopped changing. @template T @param {T} value */
export function useSettled(value, milliseconds = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
