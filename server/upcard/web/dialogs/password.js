// A password that can be shown, and the recovery code that stands in for one.

import { useState } from "preact/hooks";
import { Copyable } from "../ui/copy.js";
import { Dialog, closeDialog } from "../ui/dialog.js";
import { Field } from "../ui/fields.js";
import { download } from "../ui/files.js";
import { html } from "../ui/html.js";

/** @param {{label: string, name: string, isNew?: boolean}} props */
export function Password({ label, name, isNew }) {
  const [isShown, setShown] = useState(false);
  const action = isShown ? "Hide" : "Show";
  return html`
    <div class="copyable">
      <${Field}
        label=${label}
        name=${name}
        type=${isShown ? "text" : "password"}
        required
        maxlength="256"
        autocomplete=${isNew ? "new-password" : "current-password"}
        autocapitalize="none"
        spellcheck=${false}
      />
      <button
        type="button"
        class="button small"
        aria-label=${`${action} ${label.toLowerCase()}`}
        onClick=${() => setShown(!isShown)}
      >
        ${action}
      </button>
    </div>
  `;
}

/** @param {{code: string, login: string, news: string}} props */
export function RecoveryCodeDialog({ code, login, news }) {
  const save = () =>
    download(
      "recovery-code.txt",
      `${location.host}\nLogin name: ${login}\nRecovery code: ${code}\n`,
    );
  const footer = html`
    <button class="button" onClick=${save}>Save as a file</button>
    <button class="button primary" onClick=${closeDialog}>I have kept it</button>
  `;
  return html`
    <${Dialog} title="Your recovery code" footer=${footer}>
      <p>${news}</p>
      <div class="recovery-code"><${Copyable} label="Recovery code" text=${code} /></div>
      <p class="muted">
        If you forget your password, this code is the only way back in. It works once, and is shown
        only now. Keep it where nobody else can see it.
      </p>
    <//>
  `;
}
