// Messages: what happened to the player's hand, seat or credits. Each stays under the top bar
// until it is dismissed, or the player bets again or goes elsewhere.

import { signal } from "@preact/signals";
import { Icon } from "../art/icons.js";
import { html } from "./html.js";

/**
 * @typedef {"round" | "credits" | "autoplay" | "seat" | "risk" | "idle" | "departure" | "table"
 *   | "host" | "rewind" | "tournament"} Topic
 * @typedef {{text: string, action?: {label: string, act: () => unknown}}} Message
 */

const messages = signal(/** @type {Partial<Record<Topic, Message>>} */ ({}));

/**
 * Replaces any message on that topic. An empty text removes it.
 * @param {Topic} topic @param {Message["action"]} [action] A button beside it.
 */
export function tell(topic, text = "", action = undefined) {
  if (text || messages.peek()[topic]?.text) {
    messages.value = { ...messages.peek(), [topic]: { text, action } };
  }
}

export function clearMessages() {
  messages.value = {};
}

/** @param {{only?: Topic}} props */
export function Messages({ only }) {
  const all = /** @type {[Topic, Message][]} */ (Object.entries(messages.value));
  const shown = all.filter(([topic, { text }]) => text && topic === (only ?? topic));
  return html`
    <div class="messages" aria-live="polite">
      ${shown.map(
        ([topic, { text, action }]) => html`
          <div key=${topic}>
            <p>${text}</p>
            ${action && html`<button type="button" class="button small primary" onClick=${action.act}>${action.label}</button>`}
            <button type="button" class="tool" aria-label="Dismiss" onClick=${() => tell(topic)}>
              <${Icon} name="close" />
            </button>
          </div>
        `,
      )}
    </div>
  `;
}
