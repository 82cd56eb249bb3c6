import { useState } from "preact/hooks";
import { score } from "/client/cards.js";
import { Pip } from "../art/suits.js";
import { replayed } from "../play/replay.js";
import { client } from "../session/connection.js";
import { tableSession } from "../router.js";
import { Dialog, Ok, closeDialog } from "../ui/dialog.js";
import { download } from "../ui/files.js";
import { html } from "../ui/html.js";
import { Problem, useAction, usePages, useQuery } from "../ui/requests.js";
import {
  MOVE_NAMES,
  cardName,
  credits,
  gameName,
  moment,
  outcomeName,
  signedCredits,
} from "../ui/words.js";
import { Verification } from "./verify.js";

/** @import {Recording} from "../play/replay.js" */

const PAGE = 10;

/** @param {{name: string, cards: (string | null)[], note: string}} props */
const Line = ({ name, cards, note }) => html`
  <li>
    <span class="muted">${name}</span>
    <span class="small-cards">
      ${cards.map((card) =>
        card
          ? html`<b class=${`suit-${card[1]}`} role="img" aria-label=${cardName(card)}>
              ${card[0].replace("T", "10")}
              <svg viewBox="-10 -10 20 20"><${Pip} suit=${card[1]} x=${0} y=${0} size=${19} /></svg>
            </b>`
          : html`<b role="img" aria-label="a card face down">?</b>`,
      )}
    </span>
    <span>${note}</span>
  </li>
`;

/** @param {Recording} recording */
function Entry(recording) {
  const { round } = recording;
  const [isVerified, setVerified] = useState(false);
  const hands = round.hands.filter(({ player }) => player === round.player);
  const moves = round.decisions
    .filter(({ box }) => hands.some((hand) => hand.box === box))
    .map(({ move, by_server }) => `${MOVE_NAMES[move]}${by_server ? " (by the server)" : ""}`);
  const net = round.returned - round.staked;
  const dealt = score(round.dealer.flatMap((card) => card ?? []));
  function replay() {
    replayed.value = recording;
    closeDialog();
  }
  return html`
    <article class="entry" aria-label=${`Round ${round.round}`}>
      <div>
        <h3>
          ${gameName(round.rules.name)}
          <span class="muted">Round ${round.round} · ${moment(round.time)}</span>
        </h3>
        <ul>
          <${Line} name="Dealer" cards=${round.dealer} note=${`${dealt.total}`} />
          ${hands.map(({ box, cards, total, outcome }) => {
            const note = `${total} · ${outcomeName(round.void ? "void" : (outcome ?? ""))}`;
            return html`<${Line} name=${`Box ${box + 1}`} cards=${cards} note=${note} />`;
          })}
        </ul>
        <p class="muted">${moves.join(", ")}</p>
      </div>
      <div class="money">
        <b class=${net > 0 ? "gain" : net < 0 ? "loss" : ""}
          >${round.void ? "Void" : signedCredits(net)}</b
        >
        <p class="muted">Bet ${credits(round.staked)} · Balance ${credits(round.balance_after)}</p>
        <div class="row">
          <button
            class="button small"
            disabled=${tableSession.value?.mustBeSeen.value}
            onClick=${replay}
          >
            Replay
          </button>
          <button
            class="button small"
            aria-expanded=${isVerified}
            onClick=${() => setVerified(!isVerified)}
          >
            Verify
          </button>
        </div>
      </div>
      ${isVerified && html`<${Verification} round=${round} />`}
    </article>
  `;
}

export function LogsDialog() {
  const pages = usePages();
  const { answer: logs, problem } = useQuery(() => client.logs(pages.cursor, PAGE), [pages.cursor]);
  const action = useAction();
  /** @param {"csv" | "jsonl"} format @param {string} name */
  const exporter = (format, name) => html`
    <button
      class="button"
      disabled=${action.isBusy || !logs?.rounds.length}
      onClick=${() => action.run(async () => download(`upcard-logs.${format}`, await client.export(format)))}
    >
      Export ${name}
    </button>
  `;
  const footer = html`
    <${Problem} text=${problem || action.problem} />
    ${pages.buttons(logs?.cursor ?? null, "Newer", "Older")} ${exporter("csv", "CSV")}
    ${exporter("jsonl", "JSONL")}<${Ok} />
  `;
  return html`
    <${Dialog} title="Game logs" shape="wide" footer=${footer}>
      ${logs?.rounds.length === 0 && html`<p class="empty">Rounds that you finish will be listed here.</p>`}
      ${logs?.rounds.map(
        (round, i) =>
          html`<${Entry}
            key=${`${round.table} ${round.round}`}
            round=${round}
            events=${logs.replays[i]}
          />`,
      )}
    <//>
  `;
}
