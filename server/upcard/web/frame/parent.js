// Messages to and from the page that frames this one, if its origin is in `frame_ancestors`.

import { isFramed, site } from "../site.js";

const allowed = site.frameAncestors.map((it) => (it === "self" ? location.origin : it));

// A browser logs an error for each origin that isn't the parent's, and may not say which one is.
const parentOrigin = location.ancestorOrigins?.[0];
const targets = new Set(parentOrigin && allowed.includes(parentOrigin) ? [parentOrigin] : allowed);

/** @param {string} name @param {object} details */
export function tellParent(name, details = {}) {
  if (!isFramed) return;
  for (const origin of targets) parent.postMessage({ type: `upcard:${name}`, ...details }, origin);
}

/** @param {string} name @param {(message: Record<string, unknown>) => void} listener */
export function onParentMessage(name, listener) {
  if (!isFramed) return;
  addEventListener("message", ({ source, origin, data }) => {
    const isFromParent = source === parent && allowed.includes(origin);
    if (isFromParent && data?.type === `upcard:${name}`) listener(data);
  });
}
