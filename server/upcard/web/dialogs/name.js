import { account, client } from "../session/connection.js";
import { Dialog, closeDialog } from "../ui/dialog.js";
import { Field } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { Problem, submitted, useAction } from "../ui/requests.js";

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
    <button class="button" onClick=${closeDialog}>Skip</button>
    <button class="button primary" form="name" disabled=${isBusy}>Continue</button>
  `;
  return html`
    <${Dialog} title="Welcome to the table" footer=${footer}>
      <form id="name" class="column" onSubmit=${save}>
        <${Field}
          label="Your name"
          name="name"
          autocomplete="nickname"
          maxlength="64"
          required
          autofocus
        />
        <p class="muted">
          The others will see it. Skip, and you are <bdi>${account.value?.name}</bdi>. You can
          change it under Account.
        </p>
      </form>
    <//>
  `;
}
