// The page: a bar, one screen, and whatever floats above it.

import { CardShapes } from "./art/card.js";
import { Lobby } from "./lobby/lobby.js";
import { Reminder } from "./play/clock.js";
import { Replay, replayed } from "./play/replay.js";
import { TableScreen } from "./play/table-screen.js";
import { house } from "./session/connection.js";
import { enter, navigate, obstacle, path, visit } from "./session/router.js";
import { TopBar } from "./topbar.js";
import { Announcer } from "./ui/announcer.js";
import { OpenDialog } from "./ui/dialog.js";
import { html } from "./ui/html.js";
import { Notices } from "./ui/notices.js";

/** @param {import("./session/router.js").Obstacle} props */
const DeadEnd = ({ title, detail, retry }) => html`
  <main class="dead-end">
    <h2 role="alert">${title}</h2>
    <p class="muted">${detail}</p>
    <div class="row">
      ${retry && html`<button class="button primary" onClick=${enter}>${retry}</button>`}
      ${
        path.value !== "/" &&
        html`<button class="button" onClick=${() => navigate("/")}>Go to the lobby</button>`
      }
    </div>
  </main>
`;

function Screen() {
  if (obstacle.value) return html`<${DeadEnd} ...${obstacle.value} />`;
  if (replayed.value) return html`<${Replay} ...${replayed.value} />`;
  if (visit.value) return html`<${TableScreen} key=${visit.value} visit=${visit.value} />`;
  if (house.value && path.value === "/") return html`<${Lobby} house=${house.value} />`;
  return html`<main class="dead-end"><p class="muted">Shuffling up…</p></main>`;
}

export const App = () => html`
  <div class="app"><${TopBar} /><${Screen} /></div>
  <${OpenDialog}
    notices=${html`<${Notices} />`}
    reminder=${visit.value && html`<${Reminder} visit=${visit.value} />`}
  />
  <${Announcer} /><${CardShapes} />
`;
