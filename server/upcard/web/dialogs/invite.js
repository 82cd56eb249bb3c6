import { Copyable } from "../ui/copy.js";
import { Dialog } from "../ui/dialog.js";
import { html } from "../ui/html.js";

export const InviteDialog = () => html`
  <${Dialog} title="Invite">
    <p>Anyone with this link can watch, or take a free box. They need no account.</p>
    <${Copyable}
      label="Invite link"
      action="Copy link"
      text=${location.origin + location.pathname}
    />
  <//>
`;
