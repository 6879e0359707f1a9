import { api } from "../lib/api.js";
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { Button, complain } from "../ui/index.js";
import { stopSpeaking, voiceAbilities } from "./speech.js";

/** @typedef {{ stop: () => void, words: Promise<string> }} Recording */

const MAX_MS = 120_000;

/** @returns {Promise<Recording>} */
async function recordForServer() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => {
    throw new Error("The microphone is missing, or this site is not allowed to use it.");
  });
  const recorder = new MediaRecorder(stream);
  /** @type {Promise<Blob>} */
  const audio = new Promise((resolve) => {
    recorder.ondataavailable = ({ data }) => resolve(data);
  });
  recorder.start();
  return {
    stop() {
      recorder.stop();
      for (const track of stream.getTracks()) track.stop();
    },
    words: audio.then(async (blob) => (await api.post("/api/voice/transcribe", blob)).text),
  };
}

/** @returns {Recording} */
function recogniseInBrowser() {
  const Recognition =
    Reflect.get(window, "SpeechRecognition") ?? Reflect.get(window, "webkitSpeechRecognition");
  if (!Recognition)
    throw new Error("This browser cannot turn speech into text, and Nimbus has no speech model set up.");
  const recognition = Object.assign(new Recognition(), { lang: navigator.language });
  const words = new Promise((resolve, reject) => {
    recognition.onresult = (/** @type {any} */ event) => resolve(event.results[0][0].transcript);
    recognition.onerror = (/** @type {any} */ event) =>
      reject(new Error(`The browser's speech recognition failed: ${event.error}.`));
    recognition.onend = () => resolve("");
  });
  recognition.start();
  return { stop: () => recognition.stop(), words };
}

/** @param {{ onHeard: (words: string) => void }} props */
export function Microphone({ onHeard }) {
  const [state, setState] = useState("idle");
  const held = useRef({ onHeard, stop() {} }).current;
  held.onHeard = onHeard;
  useEffect(
    () => () => {
      held.onHeard = () => {};
      held.stop();
    },
    [],
  );

  async function listen() {
    if (!isSecureContext)
      throw new Error("The browser allows the microphone only over HTTPS or on localhost.");
    stopSpeaking();
    setState("busy");
    const recording = (await voiceAbilities()).transcribe ? await recordForServer() : recogniseInBrowser();
    held.stop = () => {
      recording.stop();
      setState("busy");
    };
    setState("listening");
    const limit = setTimeout(held.stop, MAX_MS);
    const words = await recording.words.finally(() => clearTimeout(limit));
    if (!words.trim()) throw new Error("No speech was heard.");
    held.onHeard(words);
  }

  if (state === "listening") {
    return html`<${Button} class="listening" icon="audio-lines" onClick=${() => held.stop()}>Listening. Press to send<//>`;
  }
  const start = () =>
    void listen()
      .catch(complain)
      .finally(() => setState("idle"));
  return html`<${Button} icon="mic" label="Speak a message" busy=${state === "busy"} onClick=${start} />`;
}
