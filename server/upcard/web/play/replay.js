// A logged round, dealt again on the table. Live play goes on behind it.

import { signal } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Director } from "../table/director.js";
import { at } from "../table/geometry.js";
import { Stage } from "../table/stage.js";
import { html } from "../ui/html.js";
import { moment, signedCredits } from "../ui/words.js";

/** @import {Event, LoggedRound} from "/client/types.js" */
/** @import {Geometry} from "../table/geometry.js" */
/** @typedef {{round: LoggedRound, events: Event[]}} Recording */

export const replayed = signal(/** @type {Recording | null} */ (null));

/** @param {Geometry} geometry */
const rings = ({ boxes }) =>
  boxes.map((spot) => html`<div class="box taken placed" style=${at(spot)} />`);

/** @param {Recording} props */
export function Replay({ round, events }) {
  const [showings, setShowings] = useState(1);
  const director = useMemo(() => new Director(round.player), [round, showings]);
  const terms = useMemo(() => ({ rules: round.rules }), [round]);
  useEffect(() => {
    director.replay(events);
    return () => director.dismiss();
  }, [director]);
  return html`
    <main class="table-screen">
      <${Stage} scene=${director.scene.value} terms=${terms} me=${round.player} controls=${rings} />
      <div class="replay-bar row">
        <p>
          <b>Replay of round ${round.round}</b>
          <span class="muted"
            >${moment(round.time)} · Result ${signedCredits(round.returned - round.staked)}</span
          >
        </p>
        <button class="button" onClick=${() => setShowings(showings + 1)}>Replay again</button>
        <button class="button primary" onClick=${() => (replayed.value = null)}>End replay</button>
      </div>
    </main>
  `;
}
