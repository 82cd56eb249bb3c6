// Asks before the player leaves a hand or a tournament at a shared table, which won't wait.

import { sentences, t } from "../language/phrases.js";
import { isCompeting } from "../play/seat.js";
import { Dialog, closeDialog, openDialog } from "../ui/dialog.js";
import { html } from "../ui/html.js";

/** @import {ReadonlySignal} from "@preact/signals" */
/** @import {ShownTable} from "../play/shown-table.js" */

const PLAYED_IF_YOU_LEAVE = t(
  "If you leave, the dealer plays for you: declines any offer, hits 11 or less, and otherwise stands.",
);

/** @param {ShownTable | null} session */
const isHandAtRisk = (session) => !!session?.hasSharedHand.value;
/** @param {ShownTable | null} session */
export const isAnythingAtRisk = (session) =>
  !!session && (isHandAtRisk(session) || isCompeting(session.state.value));

/** @param {ShownTable} session */
function consequence(session) {
  if (isCompeting(session.state.value)) {
    return isHandAtRisk(session)
      ? sentences(
          PLAYED_IF_YOU_LEAVE,
          t(
            "Unless you are back before this round ends, you are then out of the tournament for good, and any credits that you have here go back to your account.",
          ),
        )
      : t(
          "If you leave, you are out of the tournament and can't rejoin it. Any credits that you have here go back to your account.",
        );
  }
  return isHandAtRisk(session)
    ? sentences(
        t("You have a hand in this round, and the table won't wait."),
        PLAYED_IF_YOU_LEAVE,
        t("The lobby will give you the result, and your balance then goes back to your account."),
      )
    : t("The round is over. If you leave, your balance goes back to your account.");
}

/** @param {{session: ShownTable, leave: () => unknown}} props */
function ExitDialog({ session, leave }) {
  const footer = html`
    <button class="button" onClick=${leave}>${t("Leave")}</button>
    <button class="button primary" autofocus onClick=${closeDialog}>${t("Stay")}</button>
  `;
  return html`
    <${Dialog} title=${t("Leave the table?")} footer=${footer}>
      <p>${consequence(session)}</p>
    <//>
  `;
}

/** @param {ShownTable} session */
export function exitTable(session) {
  const leave = () => session.exit();
  if (isAnythingAtRisk(session)) openDialog(ExitDialog, { session, leave });
  else leave();
}

/**
 * Asks before Back or closing the tab leaves such a table. Call it before `followRoute`.
 * @param {ReadonlySignal<ShownTable | null>} tableSession
 */
export function guardExits(tableSession) {
  let tableUrl = "";
  let isConfirmed = false;
  tableSession.subscribe(() => {
    tableUrl = location.href;
    isConfirmed = false;
  });
  function leave() {
    isConfirmed = true;
    history.back();
  }
  addEventListener("popstate", (event) => {
    const session = tableSession.value;
    if (isConfirmed || !session || !isAnythingAtRisk(session)) return;
    event.stopImmediatePropagation();
    history.pushState(null, "", tableUrl); // Back can't be cancelled, only undone.
    openDialog(ExitDialog, { session, leave });
  });
  addEventListener("beforeunload", (event) => {
    if (isHandAtRisk(tableSession.value)) event.preventDefault();
  });
}
