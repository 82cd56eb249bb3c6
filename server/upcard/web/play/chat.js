import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { client, isOnline, me } from "../session/connection.js";
import { play } from "../sound/effects.js";
import { html } from "../ui/html.js";
import { submitted } from "../ui/requests.js";

/** @import {ChatLine} from "/client/types.js" */

const KEPT_LINES = 100;
const LONGEST_LINE = 200;

export class Chat {
  lines = signal(/** @type {ChatLine[]} */ ([]));
  /** The panel starts open where there is room beside the table. */
  isOpen = signal(matchMedia("(width >= 1240px)").matches);
  hasUnread = signal(false);

  /** @param {ChatLine} line */
  hear(line) {
    this.lines.value = [...this.lines.value.slice(1 - KEPT_LINES), line];
    this.hasUnread.value = !this.isOpen.value;
    if (line.player !== me.value) play("chat");
  }

  toggle() {
    this.isOpen.value = !this.isOpen.value;
    this.hasUnread.value = false;
  }
}

const say = submitted(({ text }, form) => {
  const line = text.replace(/\s+/g, " ").trim();
  if (line) client.chat(line);
  form.reset();
});

/** @param {{chat: Chat}} props */
export function ChatPanel({ chat }) {
  const log = useRef(/** @type {HTMLElement | null} */ (null));
  const lines = chat.lines.value;
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [lines]);
  return html`
    <section class="chat" aria-label="Table chat">
      <div class="lines" role="log" aria-label="Messages" tabindex="0" ref=${log}>
        ${!lines.length && html`<p class="muted">Say hello to the table.</p>`}
        ${lines.map(
          (line) => html`
            <p key=${line} class=${line.player === me.value ? "mine" : ""}>
              <bdi class="speaker">${line.name}</bdi><bdi>${line.text}</bdi>
            </p>
          `,
        )}
      </div>
      <form onSubmit=${say}>
        <input
          name="text"
          aria-label="Message"
          placeholder="Message"
          autocomplete="off"
          maxlength=${LONGEST_LINE}
        />
        <button class="button" disabled=${!isOnline.value}>Send</button>
      </form>
    </section>
  `;
}
