// A slow lounge piano, or surf on the beach.

import { effect } from "@preact/signals";
import { isAudible, style } from "../session/options.js";
import { audio, hiss, tone } from "./synth.js";

const BAR_SECONDS = 3.2;
const CHORDS = [
  [38, 53, 57, 60, 64],
  [43, 53, 57, 59, 64],
  [36, 52, 55, 59, 62],
  [45, 55, 58, 61, 64],
];

/** @param {number} bar */
function playBar(bar) {
  const chord = CHORDS[bar % CHORDS.length];
  chord.forEach((note, i) =>
    tone(note, { after: i * 0.04, seconds: 4, attack: 0.03, volume: 0.025 }),
  );
  for (const beat of [0.375, 0.5, 0.875]) {
    const note = chord[1 + Math.floor(Math.random() * 4)] + 12;
    tone(note, { after: beat * BAR_SECONDS, seconds: 1.4, volume: 0.018 });
  }
  if (style.peek() === "beach" && bar % 2) hiss(600, { seconds: 6, attack: 2, volume: 0.06 });
}

export function startBackgroundSound() {
  effect(() => {
    if (!audio.value || !isAudible("background")) return undefined;
    let bar = 0;
    playBar(bar);
    const timer = setInterval(() => document.hidden || playBar(++bar), BAR_SECONDS * 1000);
    return () => clearInterval(timer);
  });
}
