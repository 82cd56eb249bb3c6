// The page is named in the URL's fragment, so the console works under any proxy's prefix.

import { signal } from "@preact/signals";
import { closeDialog } from "./ui/dialog.js";

function current() {
  const [, page = "", ...rest] = location.hash.split("/");
  return { page, subject: new URLSearchParams(`it=${rest.join("/")}`).get("it") ?? "" };
}

export const route = signal(current());

/** @param {string} page */
export const link = (page, subject = "") =>
  `#/${page}${subject && `/${encodeURIComponent(subject)}`}`;

addEventListener("hashchange", () => {
  closeDialog();
  route.value = current();
  scrollTo(0, 0);
});
