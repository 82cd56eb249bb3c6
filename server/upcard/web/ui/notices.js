// Short messages at the top of the screen.

import { signal } from "@preact/signals";
import { Refusal } from "/client/codes.js";
import { status } from "../session/connection.js";
import { html } from "./html.js";

const SHOWN_MS = 5000;
const notice = signal("");
let timer = 0;

/** @param {string} text */
export function notify(text) {
  notice.value = text;
  clearTimeout(timer);
  timer = setTimeout(() => (notice.value = ""), SHOWN_MS);
}

/**
 * A refusal's message. Anything else is a bug, and is thrown on.
 * @param {unknown} error
 */
export function reasonFor(error) {
  if (error instanceof Refusal) return error.message;
  throw error;
}

export const Notices = () => html`
  <div class="notices" role="status">
    ${
      status.value === "reconnecting" &&
      html`<p><i class="spinner" />Reconnecting… Your credits and cards are safe.</p>`
    }
    ${notice.value && html`<p key=${notice.value}>${notice.value}</p>`}
  </div>
`;
