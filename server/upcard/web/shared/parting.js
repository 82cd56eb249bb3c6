// Lets a player who is sent home as a round ends, as from a closing table, see that round.

import { sentences, t } from "../language/phrases.js";
import { client } from "../session/connection.js";
import { netResult } from "../ui/words.js";
import { ownResult } from "../play/seat.js";

/** @import {State} from "/client/types.js" */

const SHOWN_MS = 2500;

/** @type {{state: State, at: number} | null} */
let ended = null;

client.onState((state) => {
  if (state.events.some(({ type }) => type === "end")) ended = { state, at: performance.now() };
});

/**
 * Ends once any round that has just ended has been on show, and gives the player's result in it.
 * @param {import("../play/table-session.js").TableSession} session
 */
export async function playOut({ animator, state }) {
  if (ended?.state.table !== state.peek().table || performance.now() - ended.at > SHOWN_MS)
    return "";
  const { last, tournament } = ended.state.view;
  await animator.caughtUp();
  await new Promise((done) => setTimeout(done, SHOWN_MS));
  const result = last && !tournament && ownResult(last);
  return result
    ? sentences(t("Your last round is over."), netResult(result.returned - result.staked))
    : "";
}
