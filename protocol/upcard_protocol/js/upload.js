// Cutting a file into pieces that each fit a frame.

import { Refusal } from "./codes.js";

/** An upload starts again when its connection is lost. */
export const TRIES = 3;

const MAX_UPLOAD_BYTES = 256 * 1024;
/** The rest of the message needs room too. */
const PIECE_BYTES = 4096 - 256;

/** @param {string} text */
const size = (text) => new TextEncoder().encode(text).length;

/** @param {string} text */
export const fitsAFrame = (text) => size(JSON.stringify(text)) <= PIECE_BYTES;

/** @param {string} text @returns {string[]} */
export function pieces(text) {
  if (size(text) > MAX_UPLOAD_BYTES)
    throw new Refusal("bad_message", `A file is at most ${MAX_UPLOAD_BYTES} bytes.`, "too_big");
  if (fitsAFrame(text)) return [text];
  const characters = [...text]; // Slicing the string could cut a surrogate pair.
  const first = characters.splice(0, characters.length / 2);
  return [first, characters].flatMap((half) => pieces(half.join("")));
}
