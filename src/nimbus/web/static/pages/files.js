import { fileUrl, isPicture, useDrop } from "../chat/attachments.js";
import { viewFile } from "../chat/file-viewer.js";
import { api, url } from "../lib/api.js";
import { useLoad, useSettled } from "../lib/data.js";
import { useReloadOn } from "../lib/events.js";
import { bytes, dotted, fromNow } from "../lib/format.js";
import { html, useState } from "../lib/html.js";
import { hasRole } from "../lib/session.js";
import {
  Badge,
  Button,
  Card,
  complain,
  confirmRemoval,
  Empty,
  FileButton,
  Item,
  List,
  loaded,
  Menu,
  Notice,
  Page,
  SearchBox,
  toast,
} from "../ui/index.js";
import { editFile } from "./parts/file-editor.js";

/**
 * @typedef {{ project: string, name: string, size: number, at: number, shared: boolean, own: boolean,
 *   editable: boolean, shared_by: string | null }} Stored
 */

const PAGE = 200;

/** @param {{ file: Stored, reload: () => unknown }} props */
function Entry({ file, reload }) {
  const { name, own, shared } = file;
  const path = fileUrl(file);
  const remove = () =>
    confirmRemoval("Delete the file?", `${name} will be gone for good.`, () => api.delete(path).then(reload));
  const share = () => api.patch(path, { shared: !shared }).then(reload);
  const items = [
    { label: "Download", icon: "download", download: path },
    file.editable && !isPicture(name) && { label: "Edit", icon: "pencil", run: () => editFile(file, reload) },
    own &&
      hasRole("user") && {
        label: shared ? "Stop sharing" : "Share with the household",
        icon: "share-2",
        run: share,
      },
    own && { label: "Delete", icon: "trash-2", danger: true, run: remove },
  ];
  return html`<${Item} icon=${isPicture(name) ? "image" : "file-text"} title=${name} about=${dotted(bytes(file.size), fromNow(file.at))}
    badges=${shared && html`<${Badge} tone="accent">shared<//>`}
    actions=${html`<${Button} small icon="eye" label="Open ${name}" onClick=${() => viewFile(file)} /><${Menu} label="Actions for ${name}" items=${items} />`} />`;
}

/** A shared project is stored as @1-uploads. @param {Stored} file */
const heading = ({ project, shared_by }) =>
  shared_by ? `${project.replace(/^@\d+-/, "")}, shared by ${shared_by}` : project;

/** The first pages of the files that have `filter` in their name. @param {string} filter @param {number} pages */
async function load(filter, pages) {
  /** @type {Stored[]} */
  const files = [];
  /** @type {string[]} */
  let notices = [];
  for (let page = 0; page < pages && files.length === page * PAGE; page++) {
    const last = files.at(-1);
    const before = last ? `${last.project}/${last.name}` : "";
    const answer = await api.get(url`/api/files?q=${filter}&limit=${PAGE}&before=${before}`);
    files.push(...answer.files);
    notices = answer.notices;
  }
  return { files, notices, filter, full: files.length === pages * PAGE };
}

export default function Files() {
  const [typed, setTyped] = useState("");
  const [pages, setPages] = useState(1);
  const wanted = useSettled(typed.trim());
  const data = useLoad(() => load(wanted, pages), `${pages} ${wanted}`);
  useReloadOn(data, "done", "job");

  /** @param {Iterable<File>} files */
  async function upload(files = []) {
    const stored = [];
    for (const file of [...files]) {
      const ref = await api.post(url`/api/uploads?name=${file.name}`, file).catch(complain);
      if (ref) stored.push(`${ref.project}/${ref.name}`);
    }
    if (stored.length) toast(`Uploaded ${stored.length === 1 ? stored[0] : `${stored.length} files`}.`);
    await data.reload();
  }
  const dropping = useDrop(upload);

  return html`<${Page} title="Files" about=${dropping ? "Drop to upload." : "What you attached, and what the assistant wrote, by project. Drop files here to add them."}
    actions=${html`<${FileButton} kind="primary" icon="upload" onFiles=${upload}>Upload<//>`}>
    ${data.value?.notices.map((notice) => html`<${Notice} key=${notice} tone="warn">${notice}<//>`)}
    ${loaded(data, ({ files, filter, full }) => {
      if (!files.length && !filter)
        return html`<${Card}><${Empty} icon="folder" title="No files yet">Upload one, or ask the assistant to write something down.<//><//>`;
      return html`<${SearchBox} label="Filter by name" maxlength="200" value=${typed} onInput=${setTyped} />
        ${!files.length && html`<${Empty} icon="search" title="No file has that name" />`}
        ${[...Map.groupBy(files, (file) => file.project)].map(
          ([project, group]) => html`<${Card} key=${project} title=${heading(group[0])}>
            <${List}>${group.map((file) => html`<${Entry} key=${file.name} file=${file} reload=${data.reload} />`)}<//>
          <//>`,
        )}
        ${full && html`<${Button} onClick=${() => setPages(pages + 1)}>Show more files<//>`}`;
    })}
  <//>`;
}
