import { useLayoutEffect, useState } from "./html.js";

/**
 * A value that views share. `use()` reads it, and draws the view again when it changes.
 * @template T
 */
export class Store {
  /** @type {Set<(value: T) => void>} */
  #watchers = new Set();
  #frame = 0;

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    for (const watcher of this.#watchers) watcher(value);
  }

  /** For what changes faster than the screen does: the watchers hear of it once a frame. @param {T} value */
  setByFrame(value) {
    this.value = value;
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.set(this.value));
  }

  /** @param {(value: T) => void} watcher */
  watch(watcher) {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  use() {
    const [, redraw] = useState({ seen: this.value });
    const seen = this.value;
    useLayoutEffect(() => {
      if (this.value !== seen) redraw({ seen });
      return this.watch((value) => redraw({ seen: value }));
    }, [this]);
    return seen;
  }
}

/** A store that this browser remembers. @param {string} key @param {string} initial */
export function preference(key, initial) {
  const store = new Store(localStorage.getItem(key) ?? initial);
  store.watch((value) => localStorage.setItem(key, value));
  return store;
}
