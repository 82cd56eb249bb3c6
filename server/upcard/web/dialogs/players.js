// Who is at a shared table and on what terms, with the host's controls.

import { useState } from "preact/hooks";
import { sentences, t, tn } from "../language/phrases.js";
import { runningTournament, seatIn } from "../play/seat.js";
import { client, isOnline, me } from "../session/connection.js";
import { HostMark, Net } from "../shared/nameplate.js";
import { Dialog, Ok } from "../ui/dialog.js";
import { Facts } from "../ui/fields.js";
import { html } from "../ui/html.js";
import { Problem, useAction } from "../ui/requests.js";
import { Tabs } from "../ui/tabs.js";
import { boxNumbers, limits, playerName } from "../ui/words.js";
import { TermsForm } from "./terms.js";

/** @import {Seat, TableInfo} from "/client/types.js" */
/** @typedef {{session: import("../play/shown-table.js").ShownTable}} Props */
/** @typedef {{player: string, name: string} & Partial<Seat>} Person */

/** @param {Person} person */
const whereabouts = ({ boxes, away, sitting_out }) =>
  [
    boxes
      ? tn(boxes.length, "Box {boxes}", "Boxes {boxes}", { boxes: boxNumbers(boxes) })
      : t("Watching"),
    away && t("away"),
    sitting_out && t("sitting out"),
  ]
    .filter(Boolean)
    .join(" · ");

/** @param {{person: Person, host: string | null | undefined, opener: string | null | undefined}} props */
function Row({ person, host, opener }) {
  const { player, net, boxes } = person;
  const name = playerName(person.name);
  const [isAsking, setAsking] = useState(false);
  const { run, isBusy, problem } = useAction();
  const remove = () => run(() => client.removePlayer(player).then(() => setAsking(false)));
  return html`
    <li>
      <p>
        <span>${player === host && html`<${HostMark} />`}<bdi>${name}</bdi></span>
        <span class="muted">${whereabouts(person)}</span>
      </p>
      ${boxes && html`<${Net} net=${net ?? 0} />`}
      ${
        host === me.value &&
        ![host, opener].includes(player) &&
        html`<button
          class="button small"
          aria-label=${isAsking ? t("Keep {name}", { name }) : t("Remove {name}", { name })}
          onClick=${() => setAsking(!isAsking)}
        >
          ${isAsking ? t("Keep") : t("Remove")}
        </button>`
      }
      ${
        isAsking &&
        html`<div class="aside">
          <span role="alert">
            ${t("Their hands are played out, their balance goes back, and they can't return here.")}
          </span>
          <button class="button small" disabled=${isBusy || !isOnline.value} onClick=${remove}>
            ${t("Yes, remove")}
          </button>
        </div>`
      }
      <${Problem} text=${isAsking ? problem : ""} />
    </li>
  `;
}

/** @param {Props} props */
function LeaveBoxes({ session }) {
  const state = session.state.value;
  const boxes = runningTournament(state) ? [] : (seatIn(state)?.boxes ?? []);
  const buttons = boxes.map(
    (box) =>
      html`<button
        key=${box}
        class="button small"
        disabled=${!session.mayAct.value || session.hasWagered.value}
        onClick=${() => session.send(() => client.unsit(box))}
      >
        ${t("Leave box {box}", { box: box + 1 })}
      </button>`,
  );
  return boxes.length > 0 && html`<div class="row">${buttons}</div>`;
}

/** The table counts its watchers, so only those who have chatted have a name. @param {Props} props */
function People({ session }) {
  const { seats, host, watchers } = session.state.value.view;
  const speakers = Object.entries(watchers ? session.chat.names.value : {})
    .filter(([player]) => !seats.some((seat) => seat.player === player))
    .filter(([player]) => !session.chat.gone.value.includes(player))
    .map(([player, name]) => ({ player, name }));
  const people = [...seats.toSorted((a, b) => (b.net ?? 0) - (a.net ?? 0)), ...speakers];
  return html`
    <ul class="people" aria-label=${t("Players")}>
      ${people.map((person) => html`<${Row} key=${person.player} person=${person} host=${host} opener=${session.info.value.opener} />`)}
    </ul>
    <${LeaveBoxes} session=${session} />
    <p class="muted">
      ${sentences(seats.length ? t("Results are in credits, for this visit.") : t("Nobody is seated."), watchers > 0 && tn(watchers, "{count} person is watching.", "{count} people are watching."))}
    </p>
  `;
}

/** @param {TableInfo} info */
const termsOf = ({ terms, clocks }) => ({
  [t("Stakes")]: limits(terms),
  [t("Boxes a player")]: terms.rules.boxes_per_player,
  [t("Time to bet")]: t("{seconds} s", { seconds: clocks?.bet_seconds }),
  [t("Time for an offer")]: t("{seconds} s", { seconds: clocks?.offer_seconds }),
  [t("Time for a move")]: t("{seconds} s", { seconds: clocks?.decision_seconds }),
});

/** @param {Props} props */
export function PlayersDialog({ session }) {
  const state = session.state.value;
  const isHost = state.view.host === me.value;
  const panels = {
    [t("Players")]: html`<${People} session=${session} />`,
    [t("Terms")]:
      isHost && !runningTournament(state)
        ? html`<${TermsForm} session=${session} />`
        : html`<${Facts} values=${termsOf(session.info.value)} />`,
  };
  return html`
    <${Dialog}
      title=${isHost ? t("Host controls") : t("This table")}
      footer=${!isHost && html`<${Ok} />`}
    >
      <${Tabs} panels=${panels} />
    <//>
  `;
}
