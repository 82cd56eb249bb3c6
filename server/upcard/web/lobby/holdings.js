// The tables that hold the player's credits or a hand.

import { navigate } from "../router.js";
import { isOnline } from "../session/connection.js";
import { html } from "../ui/html.js";
import { Problem, useAction } from "../ui/requests.js";
import { credits, gameName } from "../ui/words.js";
import { collect } from "./credits.js";

/** @import {Holding} from "/client/types.js" */

/** Only a private table waits for the player. @param {Holding} holding */
function wording({ unfinished, shared }) {
  if (!unfinished) return ["You have credits at a table", "Return to the table"];
  if (shared) return ["Your round is still being played", "Return to the table"];
  return ["You have an unfinished round", "Complete the round"];
}

/** @param {{holding: Holding}} props */
export function HoldingRow({ holding }) {
  const { table, rules, balance, unfinished, shared } = holding;
  const { run, isBusy, problem } = useAction();
  const [title, action] = wording(holding);
  const disabled = isBusy || !isOnline.value;
  return html`
    <div class="waiting-table row">
      <p>
        <b>${title}</b>
        <span class="muted">
          ${gameName(rules)} · Balance ${credits(balance)}
          ${unfinished && shared && " · Its result will show here"}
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
