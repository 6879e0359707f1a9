import { send } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Button, Code, Markdown, show } from "../ui/index.js";
import { fileUrl, isPicture } from "./attachments.js";

/** @typedef {import("./types.js").FileRef & { size: number }} SizedFile */

const LARGEST_TEXT = 1 << 20;

/** @param {SizedFile} file */
export async function textOf(file) {
  const cannot = new Error("This file is not text, or is too large to open here. Download it instead.");
  if (file.size > LARGEST_TEXT) throw cannot;
  const data = await (await send("GET", fileUrl(file))).arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(data);
  } catch {
    throw cannot;
  }
}

/** Opens a picture or a text in a dialog. @param {SizedFile} file */
export async function viewFile(file) {
  const { name } = file;
  const language = name.split(".").at(-1);
  const content = isPicture(name)
    ? html`<img class="preview" src=${fileUrl(file)} alt=${name} />`
    : html`<${language === "md" ? Markdown : Code} text=${await textOf(file)} language=${language} />`;
  const download = html`<div class="form-actions">
    <${Button} small icon="download" href=${fileUrl(file)} download=${name}>Download<//>
  </div>`;
  show(name, [content, download], { wide: true });
}
