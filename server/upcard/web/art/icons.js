import { html } from "../ui/html.js";

const STROKES = {
  hit: "M12 5v14M5 12h14",
  stand:
    "M8 13V6.5a1.5 1.5 0 0 1 3 0V11V4.5a1.5 1.5 0 0 1 3 0V11V6a1.5 1.5 0 0 1 3 0v6V9a1.5 1.5 0 0 1 3 0v5c0 5-3 7-6.5 7-3 0-4.5-1.5-6-4l-2.7-4.3c-.8-1.6 1-2.6 2.2-1.2z",
  double: "M3 10l6 8M9 10l-6 8M13 9c0-4.5 7.5-4.5 7.5 0 0 3.5-7.5 5-7.5 9h8",
  split: "M12 20v-7L5 6M12 13l7-7M4 11V5h6M20 11V5h-6",
  surrender: "M6 21V4M6 5c5-3 7 3 13 0v9c-6 3-8-3-13 0",
  deal: "M10 4l10 2-3 15-10-2zM7 6L3 7l2 10",
  rebet: "M19.5 13a7.5 7.5 0 1 1-2.5-6.5L20 9M20 4v5h-5",
  stakes: "M5 7c0-4 14-4 14 0s-14 4-14 0v10c0 4 14 4 14 0V7M5 12c0 4 14 4 14 0",
  close: "M6 6l12 12M18 6L6 18",
  minus: "M6 12h12",
  plus: "M12 6v12M6 12h12",
  remove: "M9 19h11M9 19l-5-5L14 4l7 7-8 8M9 9l7 7",
  options: "M4 7h9M17 7h3M4 17h3M11 17h9M13 4.5h4v5h-4zM7 14.5h4v5H7z",
  stats: "M5 20v-8M12 20V4M19 20V9",
  trainer: "M2 9l10-5 10 5-10 5zM6 11.5V16c3 3 9 3 12 0v-4.5M22 9v6",
  logs: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3.5 2",
  rules: "M12 6c-2-2-6-2-9-1v14c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1v14",
  version: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v6M12 7.5v.1",
  account: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4 21c1-8 15-8 16 0",
  autoplay: "M4 6l8 6-8 6zM13 6l8 6-8 6z",
  stop: "M7 7h10v10H7z",
  chat: "M4 5h16v11H11l-5 4v-4H4z",
  mute: "M4 9h4l5-4v14l-5-4H4zM17 9.5l5 5M22 9.5l-5 5",
  invite: "M10 14l4-4M11 7l1-1c4-4 10 2 6 6l-1 1M13 17l-1 1c-4 4-10-2-6-6l1-1",
  host: "M5 18h14l2-11-5.5 4L12 5l-3.5 6L3 7z",
  trophy: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H3c0 4 2 5 4.2 5M17 6h4c0 4-2 5-4.2 5M12 15v5M8 20h8",
  menu: "M4 7h16M4 12h16M4 17h16",
};

/** @typedef {keyof typeof STROKES} IconName */

/** @param {{name: IconName}} props */
export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${STROKES[name]} /></svg>`;
