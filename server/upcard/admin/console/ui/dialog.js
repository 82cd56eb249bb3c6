// The dialog that asks before an action. It has the casino's look, but none of its connection.

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes, html } from "/web/ui/html.js";
import { Problem, useForm } from "./forms.js";

const current = signal(/** @type {unknown} */ (null));

/** @param {Function} component @param {object} props */
export function openDialog(component, props) {
  current.value = html`<${component} ...${props} />`;
}

export function closeDialog() {
  current.value = null;
}

export const OpenDialog = () => current.value;

/**
 * It stays open, with the reason, if the action is refused.
 * @param {{title: string, verb: string, isGrave?: boolean, submit: import("./forms.js").Submit,
 *   children: unknown}} props
 */
export function ActionDialog({ title, verb, isGrave, submit, children }) {
  const element = useRef(/** @type {HTMLDialogElement | null} */ (null));
  const close = () => element.current?.close(); // This gives the focus back.
  const { onSubmit, isBusy, problem } = useForm((fields) => submit(fields).then(close));
  useLayoutEffect(() => element.current?.showModal(), []);
  return html`
    <dialog ref=${element} aria-label=${title} onClose=${closeDialog}>
      <header><h2>${title}</h2></header>
      <form id="action" class="content column" autocomplete="off" onSubmit=${onSubmit}>
        ${children}
      </form>
      <footer class="row">
        <${Problem} text=${problem} />
        <button class="button" onClick=${close}>Cancel</button>
        <button
          class=${classes("button primary", { grave: isGrave })}
          form="action"
          disabled=${isBusy}
        >
          ${verb}
        </button>
      </footer>
    </dialog>
  `;
}
