import { render } from "preact";
import { App } from "./app.js";
import { guardExits } from "./dialogs/exit.js";
import { announceRefills } from "./lobby/credits.js";
import { listenForShortcuts } from "./play/shortcuts.js";
import { followRoute } from "./router.js";
import { announceDepartures } from "./shared/departures.js";
import { startBackgroundSound } from "./sound/background.js";
import { html } from "./ui/html.js";
import { guardPresses } from "./ui/presses.js";

guardExits();
followRoute();
announceRefills();
announceDepartures();
listenForShortcuts();
guardPresses();
startBackgroundSound();
render(html`<${App} />`, document.body);
