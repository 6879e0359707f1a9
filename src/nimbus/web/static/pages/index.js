// The pages beside the chat. Each is imported when it is first opened.

/**
 * @typedef {object} PageEntry
 * @property {string} path the page is at #/path; its view is given the `route`
 * @property {string} title
 * @property {string} icon
 * @property {string} group its heading in the sidebar
 * @property {boolean} [pinned] it is also listed above the chats
 * @property {() => Promise<{ default: import("../lib/html.js").View }>} load
 */

/** @type {PageEntry[]} */
export const PAGES = [];

/**
 * The view that fills the window on a first run, or nothing. It is given `onDone`.
 * @returns {Promise<import("../lib/html.js").View | undefined>}
 */
export async function firstRun() {
  return undefined;
}
