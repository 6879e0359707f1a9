import { api, send } from "../lib/api.js";
import { preference, Store } from "../lib/store.js";

/** "on" if every reply in the open chat is read aloud. */
export const readAloud = preference("read-aloud", "off");

/** The text that is being spoken. */
export const speaking = new Store("");
let silence = () => {};

/** What the server can do. The browser does the rest. @returns {Promise<{ transcribe?: unknown, speak?: unknown }>} */
export const voiceAbilities = () => api.get("/api/voice").catch(() => ({}));

export function stopSpeaking() {
  silence();
  speaking.set("");
}

/** @param {string} text @param {AbortSignal} signal */
async function speakFromServer(text, signal) {
  const response = await send("POST", "/api/voice/speak", { text }, signal);
  const audio = new Audio(URL.createObjectURL(await response.blob()));
  signal.addEventListener("abort", () => audio.pause());
  try {
    await audio.play();
    await new Promise((resolve) => audio.addEventListener("pause", resolve));
  } finally {
    URL.revokeObjectURL(audio.src);
  }
}

/** @param {string} text @param {AbortSignal} signal */
function speakInBrowser(text, signal) {
  const words = text.replace(/```[\s\S]*?```|\]\([^)]*\)|[*_`#>|~[]/g, " "); // Markdown's marks are not for reading out
  return new Promise((resolve, reject) => {
    const onerror = () =>
      reject(new Error("This browser has no voice, and Nimbus has no speech model set up."));
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(words), { onend: resolve, onerror }));
    signal.addEventListener("abort", () => speechSynthesis.cancel());
  });
}

/** Speaks in place of whatever is being spoken. @param {string} text */
export async function speak(text) {
  silence();
  const control = new AbortController();
  silence = () => control.abort();
  speaking.set(text);
  try {
    const how = (await voiceAbilities()).speak ? speakFromServer : speakInBrowser;
    if (!control.signal.aborted) await how(text, control.signal);
  } catch (error) {
    if (!control.signal.aborted) throw error;
  } finally {
    if (!control.signal.aborted) speaking.set("");
  }
}
