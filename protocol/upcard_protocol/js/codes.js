// The codes that the client acts on. protocol/README.md lists them all.

export const TRY_LATER = 4029;
export const BAD_TOKEN = 4401;
export const SEAT_TAKEN = 4409;

/** @param {number} closeCode */
export function mayReconnect(closeCode) {
  return closeCode < 4400 || closeCode > 4499;
}

/** What a call rejects with: an error code, or `seat_taken`, `closed` or `offline`. */
export class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = "Refusal";
    this.code = code;
  }
}

export const closed = () => new Refusal("closed", "The client is closed.");
export const badToken = () => new Refusal("bad_token", "The token is unknown, or was revoked.");
export const notAtTable = () => new Refusal("not_at_table", "The player is not at that table.");
