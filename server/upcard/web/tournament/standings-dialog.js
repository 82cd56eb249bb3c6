// A tournament's standings or results, seen from one of its tables.

import { useEffect } from "preact/hooks";
import { basePath } from "../base-path.js";
import { t } from "../language/phrases.js";
import { runningTournament } from "../play/seat.js";
import { client, isOnline, me } from "../session/connection.js";
import { Copyable } from "../ui/copy.js";
import { Dialog, Ok, closeDialog, openDialog } from "../ui/dialog.js";
import { html } from "../ui/html.js";
import { lazy } from "../ui/lazy.js";
import { Problem, useAction, useQuery } from "../ui/requests.js";
import { TournamentDialog } from "./form.js";
import { Results } from "./results.js";
import { isRunning } from "./spectacle.js";
import { isAtTournament, unwatch, watched } from "./watched.js";

/** @import {TournamentState} from "/client/types.js" */
/** @import {ShownTable} from "../play/shown-table.js" */

const Controls = lazy(async () => (await import("./organiser.js")).Controls);

/** A host's tournament is watched only meanwhile, as the player may have entered another. @param {string} code */
function useWatch(code) {
  useEffect(() => {
    const other = watched.peek()?.title && watched.peek()?.code;
    return () => {
      if (isAtTournament()) return;
      if (other) client.watchTournament(other).catch(unwatch);
      else unwatch();
    };
  }, []);
  const { problem } = useQuery(
    async () => isAtTournament() || client.watchTournament(code),
    [code],
  );
  return { tournament: watched.value?.code === code ? watched.value : null, problem };
}

/** @param {{tournament: TournamentState}} props */
function Rematch({ tournament: { rules, rounds } }) {
  const { run, isBusy, problem } = useAction();
  return html`
    <${Problem} text=${problem} />
    <button
      class="button"
      disabled=${isBusy || !isOnline.value}
      onClick=${() => run(() => client.startTournament(rules, rounds).then(closeDialog))}
    >
      ${t("Rematch")}
    </button>
  `;
}

/** @param {{session: ShownTable, code: string}} props */
export function StandingsDialog({ session, code }) {
  const { tournament, problem } = useWatch(code);
  const state = session.state.value;
  const isPast = (runningTournament(state)?.code ?? code) !== code; // A rematch has begun.
  useEffect(() => void (isPast && closeDialog()), [isPast]);
  const isOver = !!tournament && !isRunning(tournament);
  const mayHost = state.view.host === me.value && !runningTournament(state);
  const another = () => openDialog(TournamentDialog, { session });
  const footer = html`
    ${mayHost && html`<button class="button" onClick=${another}>${t("New tournament")}</button>`}
    ${mayHost && isOver && html`<${Rematch} tournament=${tournament} />`}
    <${Ok} />
  `;
  return html`
    <${Dialog} title=${isOver ? t("Results") : t("Standings")} footer=${footer}>
      <${Problem} text=${problem} />
      ${tournament?.organising && !isOver && html`<${Controls} tournament=${tournament} />`}
      ${tournament && html`<${Results} tournament=${tournament} />`}
      ${
        tournament?.phase === "finished" &&
        html`<${Copyable}
          label=${t("The results stay at this link")}
          text=${`${location.origin}${basePath}/t/${code}`}
        />`
      }
    <//>
  `;
}
