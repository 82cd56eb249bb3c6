import { currentRoute } from "../base-path.js";
import { site } from "../site.js";
import { Copyable } from "../ui/copy.js";
import { Dialog } from "../ui/dialog.js";
import { html } from "../ui/html.js";

/** The host site's own page for this table, if the operator has named one. */
const inviteLink = () =>
  site.inviteUrl?.replaceAll("{table}", currentRoute().split("/")[2]) ??
  location.origin + location.pathname;

export const InviteDialog = () => html`
  <${Dialog} title="Invite">
    <p>
      ${`Anyone with this link can watch, or take a free box. They ${site.hasGuests ? "need no account" : "must sign in first"}.`}
    </p>
    <${Copyable} label="Invite link" action="Copy link" text=${inviteLink()} />
  <//>
`;
