import { render } from "preact";
import { App } from "./app.js";
import { listenForShortcuts } from "./play/shortcuts.js";
import { followRoute } from "./router.js";
import { startBackgroundSound } from "./sound/background.js";
import { ignoreStrayClicks } from "./ui/clicks.js";
import { html } from "./ui/html.js";

followRoute();
listenForShortcuts();
ignoreStrayClicks();
startBackgroundSound();
render(html`<${App} />`, document.body);
