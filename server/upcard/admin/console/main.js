import { render } from "preact";
import { html } from "/web/ui/html.js";
import { App } from "./app.js";

render(html`<${App} />`, document.body);
