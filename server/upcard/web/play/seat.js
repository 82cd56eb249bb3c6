// The player's own part in a state.

import { me } from "../session/connection.js";

/** @import {State} from "/client/types.js" */

/** @param {State} state */
export const seatIn = ({ view }) => view.seats.find(({ player }) => player === me.value);

/** Whether the player has been dealt a hand in the open round. @param {State} state */
export const hasHand = ({ view }) => view.hands.some(({ player }) => player === me.value);

/** The player's bet, until it is dealt to. A seat doesn't show a sealed one. @param {State} state */
export function placedStakes(state) {
  const seat = seatIn(state);
  return seat?.sealed ? state.you.last_stakes : (seat?.stakes ?? []);
}

/** Whether the player has chips in the round, dealt to or not. @param {State} state */
export const hasWagered = (state) => hasHand(state) || placedStakes(state).length > 0;

/** The tournament that is being played, when every amount is in chips. @param {State} state */
export const runningTournament = ({ view: { tournament } }) =>
  tournament && !tournament.finished ? tournament : null;

/** The player's line in the standings, if they were entered. @param {State} state */
export const standingIn = ({ view }) =>
  view.tournament?.standings.find(({ player }) => player === me.value);

/** Whether the player still has a tournament to play. @param {State} state */
export const isCompeting = (state) =>
  !!runningTournament(state) && standingIn(state)?.out === false;
