// The shared components. docs/web-app.md says what each is for.
export { Button, CopyButton } from "./button.js";
export { Code } from "./code.js";
export { Dialog, openDialog, openForm } from "./dialog.js";
export { Field, Form, SearchBox, Switch } from "./form.js";
export { Icon, Spinner } from "./icon.js";
export { Badge, Card, Empty, Loaded, Loading, Notice, Page, Progress, Stats, Tabs, TopBar } from "./layout.js";
export { Markdown } from "./markdown.js";
export { Menu } from "./menu.js";
export { Ring } from "./ring.js";
export { Table } from "./table.js";
export { complain, toast } from "./toast.js";
