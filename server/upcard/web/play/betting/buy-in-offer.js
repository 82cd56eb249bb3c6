// Opens Buy-In by itself, once each time that the balance falls below the minimum stake.

import { computed, effect } from "@preact/signals";
import { BuyInDialog } from "../../dialogs/buy-in.js";
import { isOnBreak } from "../../session/break.js";
import { pace } from "../../session/options.js";
import { isDialogComing, openDialog, openedDialog } from "../../ui/dialog.js";
import { isTyping } from "../../ui/focus.js";
import { replayed } from "../replay.js";
import { seatIn } from "../seat.js";

/** So that the dialog doesn't cover the hand that was just lost. */
const DELAY_MS = 1200;

/** Returns the function that stops it. @param {import("../shown-table.js").ShownTable} session */
export function offerBuyIns(session) {
  const needsCredits = computed(() => {
    const [state, { shared, terms, closing }] = [session.state.value, session.info.value];
    // After a tournament, the table may be about to play another.
    if (closing || isOnBreak.value || state.view.tournament) return false;
    const isPlayer = !shared || !!seatIn(state);
    return isPlayer && !session.hasWagered.value && state.you.balance < terms.min_stake;
  });
  let wasOffered = false;
  return effect(() => {
    wasOffered = needsCredits.value && (wasOffered || openedDialog.value === BuyInDialog);
    const isOccupied =
      openedDialog.value || isDialogComing.value || isTyping.value || replayed.value;
    if (!needsCredits.value || wasOffered || isOccupied) return undefined;
    const wait = session.animator.scene.peek().hands.length ? DELAY_MS * pace.peek() : 0;
    const timer = setTimeout(() => openDialog(BuyInDialog, { session }), wait);
    return () => clearTimeout(timer);
  });
}
