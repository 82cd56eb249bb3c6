// The player's own part in a state.

import { me } from "../session/connection.js";

/** @import {State} from "/client/types.js" */

/** @param {State} state */
export const seatIn = ({ view }) => view.seats.find(({ player }) => player === me.value);

/** Whether the player has been dealt a hand in the open round. @param {State} state */
export const hasHand = ({ view }) => view.hands.some(({ player }) => player === me.value);

/** Whether the player has chips in the round, dealt to or not. @param {State} state */
export const hasWagered = (state) => hasHand(state) || !!seatIn(state)?.stakes.length;
