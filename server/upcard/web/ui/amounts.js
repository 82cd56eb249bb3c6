// Reading a number as people type it. A browser's own number field reads "10,50" as 1050, and
// "1.000" as 1, in some languages.

import { InputError } from "./errors.js";
import { CREDIT } from "./words.js";

const NUMBER =
  /^(?<whole>\d*|[1-9]\d{0,2}(?<group>[., '’])\d{3}(?:\k<group>\d{3})*)(?:(?<point>[.,])(?<cents>\d{1,2}))?$/;

/** The mark between thousands in the player's own language. */
const groupMark = () => new Intl.NumberFormat(navigator.language).format(1_000_000).at(-4);

/**
 * The amount in hundredths. Either mark may be the decimal point.
 * @param {string} typed
 */
export function parseAmount(typed) {
  const text = typed.normalize("NFKC").trim();
  const { whole, group, point, cents = "" } = NUMBER.exec(text)?.groups ?? {};
  if (!(whole || cents) || (group && group === point)) {
    throw new InputError("Type a number, such as 250 or 12.50.");
  }
  const digits = whole.replace(/\D/g, "");
  if (/^\d+[.,]\d{3}$/.test(text) && group !== groupMark()) {
    throw new InputError(`“${text}” can be read in two ways. If you mean ${digits}, type that.`);
  }
  return Number(digits) * CREDIT + Number(cents.padEnd(2, "0"));
}

/** As above, or null for text that can't be read. @param {string} typed */
export function amountOrNull(typed) {
  try {
    return parseAmount(typed);
  } catch {
    return null;
  }
}
