// A password that can be shown, and the recovery code that stands in for one.

import { useState } from "preact/hooks";
import { t } from "../../language/phrases.js";
import { Copyable } from "../../ui/copy.js";
import { Dialog, closeDialog } from "../../ui/dialog.js";
import { Field } from "../../ui/fields.js";
import { download } from "../../ui/files.js";
import { html } from "../../ui/html.js";

/** Each kind's label, and what its button does. */
const KINDS = {
  only: [t("Password"), t("Show password"), t("Hide password")],
  current: [t("Current password"), t("Show current password"), t("Hide current password")],
  new: [t("New password"), t("Show new password"), t("Hide new password")],
};

/** @param {{kind: keyof typeof KINDS, name: string, isNew?: boolean}} props */
export function Password({ kind, name, isNew }) {
  const [label, show, hide] = KINDS[kind];
  const [isShown, setShown] = useState(false);
  const action = isShown ? t("Hide") : t("Show");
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
        aria-label=${isShown ? hide : show}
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
      [
        location.host,
        t("Login name: {login}", { login }),
        t("Recovery code: {code}", { code }),
        "",
      ].join("\n"),
    );
  const footer = html`
    <button class="button" onClick=${save}>${t("Save as a file")}</button>
    <button class="button primary" onClick=${closeDialog}>${t("I have kept it")}</button>
  `;
  return html`
    <${Dialog} title=${t("Your recovery code")} footer=${footer}>
      <p>${news}</p>
      <div class="recovery-code"><${Copyable} label=${t("Recovery code")} text=${code} /></div>
      <p class="muted">
        ${t("If you forget your password, this code is the only way back in. It works once, and is shown only now. Keep it where nobody else can see it.")}
      </p>
    <//>
  `;
}
