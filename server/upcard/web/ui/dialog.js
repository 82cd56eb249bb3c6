// One modal dialog at a time.

import { signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../art/icons.js";
import { html } from "./html.js";

const current = signal(/** @type {unknown} */ (null));
const Alerts = createContext(/** @type {unknown} */ (null));

/** @param {Function} component @param {object} props */
export function openDialog(component, props = {}) {
  current.value = html`<${component} ...${props} />`;
}

export function closeDialog() {
  current.value = null;
}

/**
 * The page behind a modal dialog is inert, so notices and the countdown move into the dialog.
 * @param {{notices: unknown, reminder: unknown}} props
 */
export const OpenDialog = ({ notices, reminder }) =>
  current.value
    ? html`<${Alerts.Provider} value=${html`${notices}${reminder}`}>${current.value}<//>`
    : notices;

export const Ok = () => html`<button class="button primary" onClick=${closeDialog}>OK</button>`;

/**
 * @param {{title: string, shape?: "narrow" | "wide" | "drawer", footer?: unknown,
 *   children: unknown}} props
 */
export function Dialog({ title, shape = "narrow", footer, children }) {
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.addEventListener("close", closeDialog);
    return () => {
      dialog?.removeEventListener("close", closeDialog);
      dialog?.close(); // This gives the focus back.
    };
  }, []);
  return html`
    <dialog ref=${element} class=${shape} aria-labelledby="dialog-title">
      <header>
        <h2 id="dialog-title">${title}</h2>
        <button class="tool" aria-label="Close" onClick=${closeDialog}>
          <${Icon} name="close" />
        </button>
      </header>
      ${useContext(Alerts)}
      <div class="content column" tabindex=${shape === "wide" ? 0 : undefined}>${children}</div>
      ${footer && html`<footer class="row">${footer}</footer>`}
    </dialog>
  `;
}
