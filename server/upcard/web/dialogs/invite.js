import { useState } from "preact/hooks";
import { Dialog } from "../ui/dialog.js";
import { Field } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { submitted } from "../ui/requests.js";

export function InviteDialog() {
  const [isCopied, setCopied] = useState(false);
  const copy = submitted((_, form) => {
    form.querySelector("input")?.select();
    setCopied(document.execCommand("copy")); // Plain HTTP has no clipboard API.
  });
  return html`
    <${Dialog} title="Invite">
      <form class="column" onSubmit=${copy}>
        <p>Anyone with this link can watch, or take a free box. They need no account.</p>
        <${Field} label="Invite link" readonly value=${location.origin + location.pathname} />
        <button class="button primary" aria-live="polite">
          ${isCopied ? "Copied" : "Copy link"}
        </button>
      </form>
    <//>
  `;
}
