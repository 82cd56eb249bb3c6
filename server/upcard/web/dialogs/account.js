// The player's name, and logging in and out.

import { basePath } from "../base-path.js";
import { account, client, refreshAccount } from "../session/connection.js";
import { navigate, tableSession } from "../router.js";
import { Dialog, closeDialog } from "../ui/dialog.js";
import { Facts, Field } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { notify } from "../ui/notices.js";
import { Problem, submitted, useAction, useQuery } from "../ui/requests.js";
import { Tabs } from "../ui/tabs.js";
import { credits } from "../ui/words.js";

/** @typedef {Record<string, string>} Fields */

/** @param {{action: string, send: (fields: Fields) => Promise<unknown>, children: unknown}} props */
function Form({ action, send, children }) {
  const { run, isBusy, problem } = useAction();
  return html`
    <form class="column" onSubmit=${submitted((fields) => run(() => send(fields)))}>
      ${children}
      <${Problem} text=${problem} />
      <button class="button primary" disabled=${isBusy}>${action}</button>
    </form>
  `;
}

/** @param {{purpose: string}} props */
const Credentials = ({ purpose }) => html`
  <${Field}
    label="Login name"
    name="login"
    required
    maxlength="64"
    autocomplete="username"
    autocapitalize="none"
  />
  <${Field}
    label="Password"
    name="password"
    type="password"
    required
    maxlength="256"
    autocomplete=${purpose}
  />
`;

/** Another player's session starts in the lobby, where their unfinished rounds are. */
const showLobbyNext = () => history.replaceState(null, "", `${basePath}/`);

/** @param {Fields} fields */
async function logIn({ login, password }) {
  await client.logIn(login, password);
  await navigate("/");
  notify(`Logged in as ${account.value?.login}.`);
}

/** @param {Fields} fields */
async function register({ login, password }) {
  account.value = await client.register(login, password);
  closeDialog();
  notify(`You can now log in as ${account.value.login} on any device.`);
}

async function logOut() {
  showLobbyNext();
  await client.logOut();
  notify("Logged out. You are now a new guest.");
}

/** @param {Fields} fields */
async function rename({ name }) {
  account.value = await client.rename(name);
  if (tableSession.value && client.table) await client.join(client.table); // A table reads names on joining.
  closeDialog();
}

export function AccountDialog() {
  useQuery(refreshAccount);
  if (!account.value) return null;
  const { name, login } = account.value;
  const panels = {
    "Log in":
      !login &&
      html`
        <${Form} action="Log in" send=${logIn}>
          <p class="muted">Your credits as a guest don't come with you.</p>
          <${Credentials} purpose="current-password" />
        <//>
      `,
    "Add a login":
      !login &&
      html`
        <${Form} action="Save login" send=${register}>
          <p class="muted">
            Keep these credits and logs, and play on from any device. A password needs 8 characters
            or more.
          </p>
          <${Credentials} purpose="new-password" />
        <//>
      `,
    "Log out":
      login &&
      html`
        <${Form} action="Log out" send=${logOut}
          ><p>You are logged in as <bdi>${login}</bdi>.</p><//
        >
      `,
    Name: html`
      <${Form} action="Save name" send=${rename}>
        <${Field}
          label="Name at shared tables"
          name="name"
          defaultValue=${name}
          required
          maxlength="64"
        />
      <//>
    `,
  };
  return html`
    <${Dialog} title="Account">
      <${Facts}
        values=${{ Player: html`<bdi>${name}</bdi>`, "Play credits": credits(account.value.account) }}
      />
      <${Tabs} panels=${panels} />
    <//>
  `;
}
