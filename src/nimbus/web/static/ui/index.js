// The shared components.
export { Button, CopyButton, FileButton } from "./button.js";
export { Code } from "./code.js";
export { confirmRemoval, Dialog, openDialog, openForm, show } from "./dialog.js";
export { Field, Form, SearchBox, Switch } from "./form.js";
export { Icon, Spinner } from "./icon.js";
export {
  Badge,
  Card,
  Empty,
  Fold,
  Item,
  List,
  Loading,
  loaded,
  Notice,
  Page,
  Progress,
  Stats,
  Tabs,
  TopBar,
} from "./layout.js";
export { Markdown } from "./markdown.js";
export { Menu } from "./menu.js";
export { Ring } from "./ring.js";
export { Table } from "./table.js";
export { complain, toast } from "./toast.js";
