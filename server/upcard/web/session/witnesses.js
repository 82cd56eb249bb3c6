// What this browser knew as it bet: the house's commitment, and its own seed.

import { remembered } from "./storage.js";

/** @import {Witness} from "/client/shuffle.js" */

const KEPT = 200;
const witnesses = remembered("witnesses", /** @type {Witness[]} */ ([]));

/** @param {{table: string, round: number}} record */
export const witnessOf = ({ table, round }) =>
  witnesses.peek().find((it) => it.table === table && it.round === round);

/** @param {Witness} witness */
export function keepWitness(witness) {
  if (!witnessOf(witness)) witnesses.value = [witness, ...witnesses.peek()].slice(0, KEPT);
}
