import { render } from "preact";
import { App } from "./app.js";
import { listenForShortcuts } from "./play/shortcuts.js";
import { followRoute } from "./session/whereabouts.js";
import { startBackgroundSound } from "./sound/background.js";
import { html } from "./ui/html.js";

followRoute();
listenForShortcuts();
startBackgroundSound();
render(html`<${App} />`, document.body);
