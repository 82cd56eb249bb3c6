// Keeps the screen awake while the player is in a hand, or in a tournament that won't wait.

import { computed } from "@preact/signals";
import { watched } from "../tournament/watched.js";
import { tableSession } from "./current-session.js";

const isEntered = computed(() => watched.value?.you?.out === false && !watched.value.ended_at);
const isInHand = computed(() => {
  const session = tableSession.value;
  return (
    !!session &&
    (session.hasWagered.value ||
      session.animator.isDealtIn.value ||
      !!session.autoplayProgress.value)
  );
});

export function keepAwakeInHands() {
  /** @type {Promise<WakeLockSentinel | null> | undefined} */
  let lock;
  function update() {
    lock?.then((it) => it?.release());
    // Plain HTTP has no wake lock, and a low battery or a frame's parent may refuse it.
    const isWanted = (isInHand.value || isEntered.value) && !document.hidden;
    lock = isWanted ? navigator.wakeLock?.request().catch(() => null) : undefined;
  }
  isInHand.subscribe(update);
  isEntered.subscribe(update);
  document.addEventListener("visibilitychange", update); // A hidden page loses its lock.
}
