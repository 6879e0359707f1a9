import { preference } from "./store.js";

/** "system", "light" or "dark" */
export const theme = preference("theme", "system");

const apply = () => document.documentElement.setAttribute("data-theme", theme.value);
theme.watch(apply);
apply();
