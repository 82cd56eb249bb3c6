import { isAudible } from "../session/options.js";
import { hiss, tone } from "./synth.js";

function clack(after = 0) {
  hiss(4200, { after, seconds: 0.04, volume: 0.3 });
  tone(100 + Math.random() * 4, { after, seconds: 0.06, volume: 0.06 });
}

/** @param {number[]} notes @param {number} gap */
function chime(notes, gap, volume = 0.12) {
  notes.forEach((note, i) => tone(note, { after: i * gap, seconds: 0.8, volume }));
}

/** Each sound's kind, which the player can switch off, and how it is made. */
const SOUNDS = /** @satisfies {Record<string, [string, () => void]>} */ ({
  card: ["game", () => hiss(2600, { seconds: 0.2, attack: 0.05, volume: 0.2 })],
  flip: ["game", () => hiss(1500, { seconds: 0.1, attack: 0.02, volume: 0.3 })],
  sweep: ["game", () => hiss(1800, { seconds: 0.5, attack: 0.15, volume: 0.14 })],
  chip: ["game", () => [0, 0.05].forEach((after) => clack(after))],
  chips: ["game", () => [0, 0.04, 0.1, 0.13, 0.2].forEach((after) => clack(after))],
  win: ["win", () => chime([72, 76, 79, 84], 0.08)],
  blackjack: ["win", () => chime([67, 72, 76, 79, 84, 88, 91], 0.075)],
  bust: ["advanced", () => chime([55, 50], 0.14)],
  turn: ["advanced", () => chime([81, 88], 0.1, 0.06)],
  tick: ["advanced", () => tone(93, { seconds: 0.08, volume: 0.08 })],
  chat: ["advanced", () => chime([86], 0, 0.05)],
});

/** @typedef {keyof typeof SOUNDS} Sound */

/** @param {Sound} name */
export function play(name) {
  const [kind, make] = SOUNDS[name];
  if (isAudible(kind)) make();
}
