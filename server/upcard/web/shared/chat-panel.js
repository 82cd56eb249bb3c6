import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../art/icons.js";
import { t, tx } from "../language/phrases.js";
import { me } from "../session/connection.js";
import { offerFocus } from "../ui/focus.js";
import { html } from "../ui/html.js";
import { hasMouse, isCramped } from "../ui/media.js";
import { Problem, submitted } from "../ui/requests.js";
import { playerName } from "../ui/words.js";
import { LONGEST_LINE } from "./chat.js";
import { Reminder } from "./clock.js";

/** @import {ChatLine} from "/client/types.js" */
/** @typedef {{chat: import("./chat.js").TableChat}} Props */

const AT_END_PIXELS = 24;

/** @param {{line: ChatLine, mute: (player: string) => void}} props */
function Line({ line, mute }) {
  const { player, text } = line;
  const name = playerName(line.name);
  const isMine = player === me.value;
  return html`
    <div class=${isMine ? "line mine" : "line"}>
      <p><bdi class="speaker">${name}</bdi><bdi>${text}</bdi></p>
      ${
        !isMine &&
        html`<button
          aria-label=${t("Mute {name}", { name })}
          title=${t("Mute {name}", { name })}
          onClick=${() => mute(player)}
        >
          <${Icon} name="mute" />
        </button>`
      }
    </div>
  `;
}

/** The lines. They follow the newest, unless the player has scrolled up to read. @param {Props} props */
function Log({ chat }) {
  const log = useRef(/** @type {HTMLElement | null} */ (null));
  const isFollowing = useRef(true);
  const [hasMissed, setMissed] = useState(false);
  const [lines, unconfirmed] = [chat.lines.value, chat.unconfirmed.value];
  const isAtEnd = () =>
    !log.current ||
    log.current.scrollHeight - log.current.scrollTop - log.current.clientHeight < AT_END_PIXELS;
  const wasAtEnd = isAtEnd(); // Before this render reaches the page.
  const toEnd = () => log.current?.scrollTo(0, log.current.scrollHeight);
  useLayoutEffect(() => (wasAtEnd ? toEnd() : setMissed(true)), [lines.at(-1)]);
  useLayoutEffect(toEnd, [unconfirmed]);
  useLayoutEffect(() => {
    // A phone's keyboard, or turning it, shrinks the log.
    const observer = new ResizeObserver(() => isFollowing.current && toEnd());
    if (log.current) observer.observe(log.current);
    return () => observer.disconnect();
  }, []);
  function noteScroll() {
    isFollowing.current = isAtEnd();
    if (isFollowing.current) setMissed(false);
  }

  /** The focus stays in the panel, where no key plays a hand. @param {() => void} act */
  function keepingFocus(act) {
    log.current?.focus();
    act();
  }
  const mute = (/** @type {string} */ player) => keepingFocus(() => chat.mute(player));
  return html`
    <div class="muted-players">
      ${chat.muted.value.map(
        ([player, name]) =>
          html`<button
            class="button small"
            onClick=${() => keepingFocus(() => chat.unmute(player))}
          >
            ${tx("Unmute {name}", { name: html`<bdi>${playerName(name)}</bdi>` })}
          </button>`,
      )}
    </div>
    <div
      class="lines"
      role="log"
      aria-label=${t("Messages")}
      tabindex="0"
      ref=${log}
      onScroll=${noteScroll}
    >
      ${!lines.length && !unconfirmed.length && html`<p class="muted">${t("Say hello to the table.")}</p>`}
      ${lines.map((line) => html`<${Line} key=${line} line=${line} mute=${mute} />`)}
      ${unconfirmed.map(
        (text) =>
          html`<div class="line mine">
            <p class="muted"><span class="speaker">${t("Sending…")}</span><bdi>${text}</bdi></p>
          </div>`,
      )}
    </div>
    ${hasMissed && html`<button class="button small newer" onClick=${() => keepingFocus(toEnd)}>${t("New messages")}</button>`}
  `;
}

/** @param {{session: import("../play/table-session.js").TableSession}} props */
export function ChatPanel({ session }) {
  const { chat } = session;
  const input = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    // On a touch screen, the focus would bring up a keyboard over the table.
    if (chat.wasOpened && hasMouse.value) offerFocus(input.current);
  }, []);
  const send = submitted(() => {
    chat.send();
    input.current?.focus(); // The player's next letters are chat, not moves.
  });
  return html`
    <section class="chat" aria-label=${t("Table chat")} tabindex="-1">
      ${isCramped.value && html`<${Reminder} session=${session} back=${() => chat.toggle()} />`}
      <${Log} chat=${chat} />
      <${Problem} text=${chat.problem.value} />
      <form onSubmit=${send}>
        <input
          ref=${input}
          aria-label=${t("Message")}
          placeholder=${t("Message")}
          autocomplete="off"
          maxlength=${LONGEST_LINE}
          value=${chat.draft.value}
          onInput=${(/** @type {{target: HTMLInputElement}} */ { target }) => (chat.draft.value = target.value)}
        />
        <button class="button">${t("Send")}</button>
      </form>
    </section>
  `;
}
