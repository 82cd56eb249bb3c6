// One modal dialog at a time.

import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "../art/icons.js";
import { html } from "./html.js";

const current = signal(/** @type {{type: unknown} | null} */ (null));
const Alerts = createContext(/** @type {unknown} */ (null));

/** The component of the open dialog, if there is one. */
export const openedDialog = computed(() => current.value?.type);

/** @param {Function} component @param {object} props */
export function openDialog(component, props = {}) {
  current.value = /** @type {{type: unknown}} */ (html`<${component} ...${props} />`);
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
 * A change of `page` scrolls the content back to its top.
 * @param {{title: string, shape?: "narrow" | "wide" | "drawer", page?: unknown, footer?: unknown,
 *   children: unknown}} props
 */
export function Dialog({ title, shape = "narrow", page, footer, children }) {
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
  useLayoutEffect(() => element.current?.querySelector(".content")?.scrollTo(0, 0), [page]);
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
