// The player's name, their login, logging out, and the way to a break.

import { useState } from "preact/hooks";
import { credits } from "../../language/formats.js";
import { t, tx } from "../../language/phrases.js";
import { tableSession } from "../../play/current-session.js";
import { navigate } from "../../router.js";
import { account, client, me, refreshAccount } from "../../session/connection.js";
import { keepPlayer, logOut } from "../../session/sign-in.js";
import { Copyable } from "../../ui/copy.js";
import { Dialog, closeDialog, openDialog } from "../../ui/dialog.js";
import { InputError } from "../../ui/errors.js";
import { Facts, Field } from "../../ui/fields.js";
import { html } from "../../ui/html.js";
import { notify } from "../../ui/notices.js";
import { Problem, submitted, useAction, useQuery } from "../../ui/requests.js";
import { Tabs } from "../../ui/tabs.js";
import { playerName } from "../../ui/words.js";
import { BreakDialog, canTakeBreak } from "./break.js";
import { isAnythingAtRisk } from "../exit.js";
import { Password, RecoveryCodeDialog } from "./password.js";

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

/** @param {object} props They go to the input. */
const LoginName = (props) => html`
  <${Field}
    label=${t("Login name")}
    name="login"
    required
    maxlength="64"
    autocomplete="username"
    autocapitalize="none"
    ...${props}
  />
`;

/**
 * A form, and a button that swaps it for another.
 * @param {{first: unknown, second: unknown, toSecond: string, toFirst: string}} props
 */
function Either({ first, second, toSecond, toFirst }) {
  const [isSecond, setSecond] = useState(false);
  return html`
    <div key=${isSecond}>${isSecond ? second : first}</div>
    <button class="button small" onClick=${() => setSecond(!isSecond)}>
      ${isSecond ? toFirst : toSecond}
    </button>
  `;
}

/** @param {import("/client/types.js").AccountInfo} info @param {string} news */
function showCode({ recovery_code: code, ...info }, news) {
  account.value = info;
  if (code) openDialog(RecoveryCodeDialog, { code, login: info.login, news });
}

/** Joins the table again, because a table reads a player's name only then. */
const showNameAtTable = () => tableSession.value && client.table && client.join(client.table);

/** A shared table won't wait while the player becomes someone else. */
function refuseInMidPlay() {
  if (isAnythingAtRisk(tableSession.value))
    throw new InputError(t("Finish your hand or tournament first, or Exit."));
}

async function logOutBetweenRounds() {
  refuseInMidPlay();
  await logOut();
}

/** @param {Fields} fields */
async function logIn({ login, password }) {
  refuseInMidPlay();
  await client.logIn(login, password);
  await keepPlayer();
  await navigate("/");
  notify(t("Logged in as {login}.", { login: account.value?.login }));
}

/** @param {Fields} fields */
async function recover({ login, code, password }) {
  refuseInMidPlay();
  const next = await client.recover(login, code, password);
  await keepPlayer();
  await navigate("/");
  const news = t("You are logged in with your new password, and logged out everywhere else.");
  openDialog(RecoveryCodeDialog, { code: next, login: account.value?.login, news });
}

/** @param {Fields} fields */
async function register({ login, password }) {
  const info = await client.register(login, password);
  const isRenamed = info.name !== account.value?.name;
  showCode(info, t("You can now log in as {login} on any device.", { login: info.login }));
  if (isRenamed) await showNameAtTable();
}

/** @param {Fields} fields */
async function changePassword({ current, password }) {
  const info = await client.changePassword(current, password);
  showCode(info, t("Your password is changed, and you are logged out everywhere else."));
}

/** @param {Fields} fields */
async function replaceCode({ current }) {
  showCode(
    await client.newRecoveryCode(current),
    t("Any code that you had before no longer works."),
  );
}

/** @param {Fields} fields */
async function rename({ name }) {
  account.value = await client.rename(name);
  await showNameAtTable();
  closeDialog();
}

const guestPanels = () => ({
  [t("Log in")]: html`
    <${Either}
      toSecond=${t("Forgot your password?")}
      toFirst=${t("Log in with a password")}
      first=${html`
        <${Form} action=${t("Log in")} send=${logIn}>
          <p class="muted">${t("Your credits as a guest don't come with you.")}</p>
          <${LoginName} />
          <${Password} kind="only" name="password" />
        <//>
      `}
      second=${html`
        <${Form} action=${t("Set new password")} send=${recover}>
          <p class="muted">
            ${t("Use the recovery code that you were last given. Your credits as a guest don't come with you.")}
          </p>
          <${LoginName} />
          <${Field}
            label=${t("Recovery code")}
            name="code"
            required
            maxlength="64"
            autocomplete="off"
          />
          <${Password} kind="new" name="password" isNew />
        <//>
      `}
    />
  `,
  [t("Add a login")]: html`
    <${Form} action=${t("Save login")} send=${register}>
      <p class="muted">
        ${t("Keep these credits and logs, and play on from any device. A password needs 8 characters or more.")}
      </p>
      <${LoginName} />
      <${Password} kind="only" name="password" isNew />
    <//>
  `,
});

/** @param {string} login */
const loginPanels = (login) => ({
  [t("Log out")]: html`
    <${Form} action=${t("Log out")} send=${logOutBetweenRounds}
      ><p>${tx("You are logged in as {login}.", { login: html`<bdi>${login}</bdi>` })}</p><//
    >
  `,
  [t("Password")]: html`
    <${Either}
      toSecond=${t("Lost your recovery code?")}
      toFirst=${t("Change your password instead")}
      first=${html`
        <${Form} action=${t("Change password")} send=${changePassword}>
          <p class="muted">
            ${t("This logs you out everywhere else, and gives you a new recovery code.")}
          </p>
          <input hidden readonly autocomplete="username" value=${login} />
          <${Password} kind="current" name="current" />
          <${Password} kind="new" name="password" isNew />
        <//>
      `}
      second=${html`
        <${Form} action=${t("Make a new code")} send=${replaceCode}>
          <p class="muted">${t("A recovery code lets you back in if you forget your password.")}</p>
          <${Password} kind="current" name="current" />
        <//>
      `}
    />
  `,
});

/** @param {{tab?: string}} props */
export function AccountDialog({ tab }) {
  useQuery(refreshAccount);
  if (!account.value) return null;
  const { name, login, sub, named_by_site: isNamedBySite } = account.value;
  const naming = html`
    <${Form} action=${t("Save name")} send=${rename}>
      <${Field}
        label=${t("Name at shared tables")}
        name="name"
        defaultValue=${playerName(name)}
        required
        maxlength="64"
      />
    <//>
  `;
  const panels = {
    ...(sub ? {} : login ? loginPanels(login) : guestPanels()),
    [t("Name")]: naming,
  };
  return html`
    <${Dialog} title=${t("Account")}>
      <${Facts}
        values=${{ [t("Player")]: html`<bdi>${playerName(name)}</bdi>`, [t("Play credits")]: credits(account.value.account) }}
      />
      ${!sub && html`<${Tabs} panels=${panels} first=${tab} />`} ${sub && !isNamedBySite && naming}
      <${Copyable} label=${t("Player id")} text=${me.value} />
      ${
        canTakeBreak() &&
        html`<button class="button small" onClick=${() => openDialog(BreakDialog)}>
          ${t("Take a break")}
        </button>`
      }
    <//>
  `;
}
