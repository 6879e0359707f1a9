// The shapes that the chat's routes and events have.

/** @typedef {{ id: string, title: string, channel: string, model: string, at: number }} Chat */
/** @typedef {{ project: string, name: string }} FileRef */
/** @typedef {{ input_tokens: number, cached_tokens: number, output_tokens: number, dollars: number | null,
 *   estimate: number, priced: boolean, guessed: boolean }} Usage */

/**
 * @typedef {object} Outcome
 * @property {"ok" | "failed" | "waiting" | "deferred" | "stopped"} status
 * @property {string} reply
 * @property {string} ask
 * @property {{ provider: string, model: string, fallback: boolean } | null} served_by
 * @property {string[]} notices
 * @property {string[]} did
 * @property {number} tool_calls
 * @property {Usage} usage
 */

/**
 * A stored row of a chat. `blob` names the whole text of one that is clipped.
 * @typedef {{ id: string, turn: string, role: string, text: string, at: number, blob?: string,
 *   kind: "message" | "trigger" | "thinking" | "tool_call" | "tool_result" | "subagent",
 *   attachments?: FileRef[], speaker?: string, origin?: string, call?: string, tool?: string,
 *   failed?: boolean, refused?: boolean, job?: string, name?: string }} Row
 */

/** Something done on the way to a reply: a row, or one that is still to be stored. @typedef {Pick<Row, "kind" | "text"> & Partial<Row>} Step */

/** @typedef {{ state: string, trace: string, outcome: Outcome | null }} StoredTurn */
/** @typedef {{ chat: string, text: string, draft: boolean, steps: Step[], notices: string[], outcome?: Outcome }} LiveTurn */

/**
 * @typedef {{ id: number, kind: string, tool: string, arguments: Record<string, unknown>, why: string,
 *   chat: string, turn: string, expires: number, title: string, always: string, routine: number }} Approval
 */

export {};
