// Messages: what happened to the player's hand, seat or credits. Each stays under the top bar
// until it is dismissed, or the player bets again or goes elsewhere.

import { signal } from "@preact/signals";
import { Icon } from "../art/icons.js";
import { html } from "./html.js";

/** @typedef {"round" | "seat" | "credits" | "autoplay"} Topic */

const messages = signal(/** @type {Partial<Record<Topic, string>>} */ ({}));

/** Replaces any message on that topic. An empty text removes it. @param {Topic} topic */
export function tell(topic, text = "") {
  messages.value = { ...messages.peek(), [topic]: text };
}

export function clearMessages() {
  messages.value = {};
}

/** @param {{only?: Topic}} props */
export function Messages({ only }) {
  const all = /** @type {[Topic, string][]} */ (Object.entries(messages.value));
  const shown = all.filter(([topic, text]) => text && topic === (only ?? topic));
  return html`
    <div class="messages" aria-live="polite">
      ${shown.map(
        ([topic, text]) => html`
          <div key=${topic}>
            <p>${text}</p>
            <button type="button" class="tool" aria-label="Dismiss" onClick=${() => tell(topic)}>
              <${Icon} name="close" />
            </button>
          </div>
        `,
      )}
    </div>
  `;
}
