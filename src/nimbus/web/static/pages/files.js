import { fileUrl, isPicture, useDrop } from "../chat/attachments.js";
import { textOf, viewFile } from "../chat/file-viewer.js";
import { api, url } from "../lib/api.js";
import { usePages } from "../lib/data.js";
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
  Field,
  FileButton,
  Item,
  List,
  loaded,
  Menu,
  openForm,
  Page,
  SearchBox,
} from "../ui/index.js";

/** @typedef {{ project: string, name: string, size: number, at: number, shared: boolean, own: boolean }} Stored */

const PAGE = 200;

/** @param {{ file: Stored, reload: () => unknown }} props */
function Entry({ file, reload }) {
  const { name, own, shared } = file;
  const path = fileUrl(file);
  async function edit() {
    openForm({
      title: name,
      wide: true,
      body: html`<${Field} label="Text" name="text" rows="18" class="input mono" data-verbatim value=${await textOf(file)} />`,
      onSubmit: ({ text }) => api.put(path, new Blob([text])).then(reload),
    });
  }
  const remove = () =>
    confirmRemoval("Delete the file?", `${name} will be gone for good.`, () => api.delete(path).then(reload));
  const share = () => api.patch(path, { shared: !shared }).then(reload);
  const items = [
    { label: "Download", icon: "download", download: path },
    own && !isPicture(name) && { label: "Edit", icon: "pencil", run: edit },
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

export default function Files() {
  const data = usePages(
    "/api/files?",
    "files",
    (/** @type {Stored} */ file) => `${file.project}/${file.name}`,
    PAGE,
  );
  const [filter, setFilter] = useState("");
  useReloadOn(data, "done", "job");

  /** @param {Iterable<File>} files */
  async function upload(files = []) {
    for (const file of [...files]) await api.post(url`/api/uploads?name=${file.name}`, file).catch(complain);
    await data.reload();
  }
  const dropping = useDrop(upload);

  return html`<${Page} title="Files" about=${dropping ? "Drop to upload." : "What you attached, and what the assistant wrote, by project. Drop files here to add them."}
    actions=${html`<${FileButton} kind="primary" icon="upload" onFiles=${upload}>Upload<//>`}>
    ${loaded(data, (files) => {
      if (!files.length)
        return html`<${Card}><${Empty} icon="folder" title="No files yet">Upload one, or ask the assistant to write something down.<//><//>`;
      const matching = files.filter((file) =>
        `${file.project}/${file.name}`.toLowerCase().includes(filter.trim().toLowerCase()),
      );
      return html`<${SearchBox} label="Filter by name" value=${filter} onInput=${setFilter} />
        ${!matching.length && html`<${Empty} icon="search" title="No file has that name" />`}
        ${[...Map.groupBy(matching, (file) => file.project)].map(
          ([project, group]) => html`<${Card} key=${project} title=${project}>
            <${List}>${group.map((file) => html`<${Entry} key=${file.name} file=${file} reload=${data.reload} />`)}<//>
          <//>`,
        )}
        ${data.more && html`<${Button} onClick=${data.more}>Show more files<//>`}`;
    })}
  <//>`;
}
