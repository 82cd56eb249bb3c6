// The tables that hold the player's credits or a hand.

import { navigate } from "../router.js";
import { isOnline } from "../session/connection.js";
import { html } from "../ui/html.js";
import { Problem, useAction } from "../ui/requests.js";
import { credits, gameName } from "../ui/words.js";
import { collect } from "./credits.js";

/** @import {Holding} from "/client/types.js" */

/** Only a private table waits for the player. @param {Holding} holding */
function wording({ unfinished, shared, leaving }) {
  const action = "Return to the table";
  if (leaving) {
    const note = "You have left, so the balance comes back when it ends";
    return { title: "Your round is still being played", action, note };
  }
  if (!unfinished) return { title: "You have credits at a table", action };
  if (shared) return { title: "You are in play at a shared table", action, note: "It won't wait" };
  return { title: "You have an unfinished round", action: "Complete the round" };
}

/** @param {{holding: Holding}} props */
export function HoldingRow({ holding }) {
  const { table, rules, balance, unfinished } = holding;
  const { run, isBusy, problem } = useAction();
  const { title, action, note } = wording(holding);
  const disabled = isBusy || !isOnline.value;
  return html`
    <div class="waiting-table row">
      <p>
        <b>${title}</b>
        <span class="muted">
          ${gameName(rules)} · Balance ${credits(balance)} ${note && ` · ${note}`}
        </span>
      </p>
      ${
        !unfinished &&
        html`<button
          class="button"
          disabled=${disabled}
          onClick=${() => run(() => collect([holding]))}
        >
          Collect
        </button>`
      }
      <button
        class="button primary"
        disabled=${disabled}
        onClick=${() => navigate(`/table/${table}`)}
      >
        ${action}
      </button>
      <${Problem} text=${problem} />
    </div>
  `;
}
