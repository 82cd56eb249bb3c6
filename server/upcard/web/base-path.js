// Where the casino is on its site: at the root, or under a prefix such as `/games/blackjack`.

import { isFramed } from "./site.js";

/** The prefix, with no final slash. Every URL of the casino's own starts with it. */
export const basePath = document.documentElement.dataset.basePath ?? "";

/** The address bar's path without the prefix, such as `/` or `/table/abc`. */
export const currentRoute = () =>
  `/${location.pathname.split("/").slice(basePath.split("/").length).join("/")}`;

/** A frame adds nothing to the history, since Back belongs to its parent. @param {string} route */
export function showRoute(route) {
  if (isFramed) history.replaceState(history.state, "", basePath + route);
  else if (route !== currentRoute()) history.pushState(null, "", basePath + route);
}
