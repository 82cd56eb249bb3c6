import { t, tx } from "../../language/phrases.js";
import { account, client } from "../../session/connection.js";
import { Dialog, closeDialog } from "../../ui/dialog.js";
import { Field } from "../../ui/fields.js";
import { html } from "../../ui/html.js";
import { Problem, submitted, useAction } from "../../ui/requests.js";
import { playerName } from "../../ui/words.js";

export function NameDialog() {
  const { run, isBusy, problem } = useAction();
  const save = submitted(({ name }) =>
    run(async () => {
      account.value = await client.rename(name);
      if (client.table) await client.join(client.table); // A table takes a name at a join.
      closeDialog();
    }),
  );
  const footer = html`
    <${Problem} text=${problem} />
    <button class="button" onClick=${closeDialog}>${t("Skip")}</button>
    <button class="button primary" form="name" disabled=${isBusy}>${t("Continue")}</button>
  `;
  return html`
    <${Dialog} title=${t("Welcome to the table")} footer=${footer}>
      <form id="name" class="column" onSubmit=${save}>
        <${Field}
          label=${t("Your name")}
          name="name"
          autocomplete="nickname"
          maxlength="64"
          required
          autofocus
        />
        <p class="muted">
          ${tx("The others will see it. Skip, and you are {name}. You can change it under Account.", { name: html`<bdi>${playerName(account.value?.name)}</bdi>` })}
        </p>
      </form>
    <//>
  `;
}
