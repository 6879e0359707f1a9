import { api } from "../lib/api.js";
import { html, useEffect, useRef, useState } from "../lib/html.js";
import { Button, complain, toast } from "../ui/index.js";
import { afterConsent } from "./consent.js";
import { stopSpeaking, voiceAbilities } from "./speech.js";

/** @typedef {{ stop: () => void, discard: () => void, words: Promise<string> }} Recording */

const MAX_MS = 120_000;
const NOT_SENT =
  "The recording ended by itself; it lasts two minutes at most. Your words are in the box, and were not sent.";
const withBrowserRecognition = afterConsent(
  "Use this browser's speech recognition?",
  "Nimbus has no speech model set up. This browser can turn your speech into text, but it may send the recording to its maker, such as Google, Apple or Microsoft.",
);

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
  let wanted = true;
  function stop() {
    recorder.stop();
    for (const track of stream.getTracks()) track.stop();
  }
  recorder.start();
  return {
    stop,
    discard() {
      wanted = false;
      stop();
    },
    words: audio.then(async (blob) => (wanted ? (await api.post("/api/voice/transcribe", blob)).text : "")),
  };
}

const browserRecognition = () =>
  Reflect.get(window, "SpeechRecognition") ?? Reflect.get(window, "webkitSpeechRecognition");

/** @returns {Promise<Recording>} */
async function recogniseInBrowser() {
  const Recognition = browserRecognition();
  const recognition = Object.assign(new Recognition(), { lang: navigator.language, continuous: true });
  const words = new Promise((resolve, reject) => {
    let heard = "";
    recognition.onresult = (/** @type {any} */ event) => {
      heard = Array.from(event.results, (/** @type {any} */ result) => result[0].transcript.trim()).join(" ");
    };
    recognition.onerror = (/** @type {any} */ event) => {
      if (!heard) reject(new Error(`The browser's speech recognition failed: ${event.error}.`));
    };
    recognition.onend = () => resolve(heard);
  });
  recognition.start();
  return { stop: () => recognition.stop(), discard: () => recognition.abort(), words };
}

/** @param {{ onHeard: (words: string, send: boolean) => void }} props */
export function Microphone({ onHeard }) {
  const [state, setState] = useState("idle");
  const held = useRef({ onHeard, gone: false, send() {}, discard() {} }).current;
  held.onHeard = onHeard;
  useEffect(
    () => () => {
      held.gone = true;
      held.discard();
    },
    [],
  );

  /** Only a press sends. @param {() => Promise<Recording>} record */
  async function listen(record) {
    stopSpeaking();
    setState("busy");
    const recording = await record();
    let pressed = false;
    function stop() {
      recording.stop();
      setState("busy");
    }
    held.send = () => {
      pressed = true;
      stop();
    };
    held.discard = recording.discard;
    if (held.gone) recording.discard();
    setState("listening");
    const limit = setTimeout(stop, MAX_MS);
    const words = await recording.words.finally(() => clearTimeout(limit));
    if (held.gone) return;
    if (!words.trim()) throw new Error("No speech was heard.");
    held.onHeard(words, pressed);
    if (!pressed) toast(NOT_SENT);
  }

  /** @param {() => Promise<Recording>} record */
  const begin = (record) =>
    void listen(record)
      .catch((error) => held.gone || complain(error))
      .finally(() => setState("idle"));

  async function start() {
    if (!isSecureContext)
      throw new Error("The browser allows the microphone only over HTTPS or on localhost.");
    if ((await voiceAbilities()).transcribe) return begin(recordForServer);
    if (!browserRecognition())
      throw new Error("This browser cannot turn speech into text, and Nimbus has no speech model set up.");
    withBrowserRecognition(() => begin(recogniseInBrowser));
  }

  if (state === "listening") {
    return html`<${Button} class="listening" icon="audio-lines" onClick=${() => held.send()}>Listening. Press to send<//>`;
  }
  return html`<${Button} icon="mic" label="Speak a message" busy=${state === "busy"} onClick=${start} />`;
}
