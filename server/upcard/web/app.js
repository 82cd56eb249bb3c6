// The page: the top bar, one screen, and the dialog and notices above them.

import { CardShapes } from "./art/card.js";
import { t } from "./language/phrases.js";
import { Loading } from "./loading.js";
import { LobbyScreen } from "./lobby/lobby.js";
import { DialogReminder } from "./shared/clock.js";
import { Replay, replayed } from "./play/replay.js";
import { TableScreen } from "./play/table-screen.js";
import { BreakBar } from "./session/break.js";
import { house } from "./session/connection.js";
import { tableSession } from "./play/current-session.js";
import { enter, navigate, failure, path, showsTournament } from "./router.js";
import { TopBar } from "./topbar.js";
import { watched } from "./tournament/watched.js";
import { Announcer } from "./ui/announcer.js";
import { OpenDialog } from "./ui/dialog.js";
import { html } from "./ui/html.js";
import { lazy } from "./ui/lazy.js";
import { Messages } from "./ui/messages.js";
import { Notices } from "./ui/notices.js";

const TournamentPage = lazy(async () => (await import("./tournament/page.js")).TournamentPage);

/** @param {import("./router.js").Failure} props */
const FailureScreen = ({ title, detail, retry, hasNoLobby }) => html`
  <main class="message-screen">
    <div role="alert"><h2>${title}</h2></div>
    <p class="muted">${detail}</p>
    <div class="row">
      ${retry && html`<button class="button primary" onClick=${enter}>${retry}</button>`}
      ${
        path.value !== "/" &&
        !hasNoLobby &&
        html`<button class="button" onClick=${() => navigate("/")}>${t("Go to the lobby")}</button>`
      }
    </div>
  </main>
`;

function Screen() {
  if (failure.value) return html`<${FailureScreen} ...${failure.value} />`;
  if (replayed.value) return html`<${Replay} ...${replayed.value} />`;
  if (tableSession.value)
    return html`<${TableScreen} key=${tableSession.value} session=${tableSession.value} />`;
  if (showsTournament.value && watched.value)
    return html`<${TournamentPage} key=${watched.value.code} tournament=${watched.value} />`;
  if (house.value && path.value === "/") return html`<${LobbyScreen} house=${house.value} />`;
  return html`<${Loading} />`;
}

export const App = () => html`
  <div class="app"><${TopBar} /><${BreakBar} /><${Messages} /><${Screen} /></div>
  <${OpenDialog}
    notices=${html`<${Notices} />`}
    reminder=${tableSession.value && html`<${DialogReminder} session=${tableSession.value} />`}
  />
  <${Announcer} /><${CardShapes} />
`;
