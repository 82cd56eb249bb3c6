import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Icon } from "./art/icons.js";
import { exitTable } from "./dialogs/exit.js";
import {
  AccountDialog,
  AutoPlayDialog,
  InviteDialog,
  LogsDialog,
  OptionsDialog,
  RulesDialog,
  StatsDialog,
  TrainerDialog,
  VersionDialog,
} from "./dialogs/lazy.js";
import { t } from "./language/phrases.js";
import { replayed } from "./play/replay.js";
import { house, isGuest, isOnline } from "./session/connection.js";
import { tableSession } from "./play/current-session.js";
import { showsTournament } from "./router.js";
import { site } from "./site.js";
import { watched } from "./tournament/watched.js";
import { openDialog } from "./ui/dialog.js";
import { html } from "./ui/html.js";
import { isPhone } from "./ui/media.js";
import { gameName } from "./ui/words.js";

/** @param {{name: string, icon: import("./art/icons.js").IconName, children?: unknown}} props */
const Tool = ({ name, icon, children, ...rest }) => html`
  <button class="tool" aria-label=${name} title=${name} ...${rest}>
    <${Icon} name=${icon} /><span>${name}</span>${children}
  </button>
`;

/**
 * A tool that opens a dialog about the server's data.
 * @param {string} name @param {import("./art/icons.js").IconName} icon
 * @param {import("./ui/dialog.js").LazyDialog} dialog @param {object} props @param {string} [key]
 */
const opener = (name, icon, dialog, props = {}, key = undefined) => html`
  <${Tool}
    name=${name}
    icon=${icon}
    disabled=${!isOnline.value}
    aria-keyshortcuts=${key}
    onClick=${() => openDialog(dialog, props)}
  />
`;

/** A dialog gives the focus back to where it was, which must not be in the closed menu. */
const focusToggle = () =>
  /** @type {HTMLElement | null} */ (document.querySelector(".menu-toggle"))?.focus();

/** The tools that are seldom needed in a hand. @param {{children: unknown}} props */
function Menu({ children }) {
  const [isOpen, setOpen] = useState(false);
  useLayoutEffect(() => {
    if (!isOpen) return;
    const close = () => setOpen(false);
    /** @param {KeyboardEvent} event */
    function closeOnEscape({ key }) {
      if (key !== "Escape") return;
      close();
      focusToggle();
    }
    addEventListener("click", close);
    addEventListener("keydown", closeOnEscape);
    return () => {
      removeEventListener("click", close);
      removeEventListener("keydown", closeOnEscape);
    };
  }, [isOpen]);
  /** @param {Event} click */
  function toggle(click) {
    click.stopPropagation();
    setOpen(!isOpen);
  }
  return html`
    <${Tool}
      class="tool menu-toggle"
      name=${t("Menu")}
      icon="menu"
      aria-expanded=${isOpen}
      onClick=${toggle}
    />
    <nav class="menu" aria-label=${t("Game")} onClickCapture=${focusToggle}>${children}</nav>
  `;
}

/** @param {{chat: import("./shared/chat.js").TableChat}} props */
const ChatTool = ({ chat }) => html`
  <${Tool}
    name=${t("Chat")}
    icon="chat"
    aria-expanded=${chat.isOpen.value}
    onClick=${() => chat.toggle()}
  >
    ${chat.hasUnread.value && html`<i class="unread" />`}
  <//>
`;

export function TopBar() {
  const session = tableSession.value;
  const info = session?.info.value;
  const terms = replayed.value ? { rules: replayed.value.round.rules } : info?.terms;
  const rules = terms?.rules;
  const isTournament = !replayed.value && session?.isTournament.value;
  const tournament = showsTournament.value && session && watched.value?.title;
  const title =
    (!replayed.value && (tournament || info?.title)) || (rules ? gameName(rules.name) : site.title);
  const call = session?.isOnTheClock.value && session.prompt.value ? `${t("Your move")} · ` : "";
  useEffect(() => {
    document.title = rules ? `${call}${title} · ${site.title}` : title;
  }, [title, call]);
  const autoplay =
    house.value?.autoplay && opener(t("AutoPlay"), "autoplay", AutoPlayDialog, { session }, "A");
  const trainer =
    house.value?.hints && opener(t("Trainer"), "trainer", TrainerDialog, { rules: rules?.name });
  const accountName = isGuest.value && !session ? t("Log in") : t("Account");
  const account = opener(accountName, "account", AccountDialog);
  /** These are in the bar if it has room, and otherwise lead the menu. */
  const foremost = session ? autoplay : [trainer, account];
  return html`
    <header class="topbar">
      <img src=${site.logo} alt="" />
      <h1>${title}</h1>
      ${info?.shared && !tournament && opener(t("Invite"), "invite", InviteDialog)}
      ${info?.shared && house.value?.chat && html`<${ChatTool} chat=${session?.chat} />`}
      ${!isPhone.value && foremost}
      <${Menu}>
        ${isPhone.value && foremost}
        ${terms && opener(t("Rules"), "rules", RulesDialog, { terms, isTournament })}
        ${session && opener(t("Stats"), "stats", StatsDialog, { rules: info?.terms.rules.name })}
        ${session && trainer} ${opener(t("Game logs"), "logs", LogsDialog)} ${session && account}
        ${opener(t("Version"), "version", VersionDialog)}
      <//>
      <${Tool}
        name=${t("Options")}
        icon="options"
        aria-keyshortcuts="O"
        onClick=${() => openDialog(OptionsDialog)}
      />
      ${session && html`<${Tool} name=${t("Exit")} icon="close" onClick=${() => exitTable(session)} />`}
    </header>
  `;
}
