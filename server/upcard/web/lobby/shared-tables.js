import { useEffect, useState } from "preact/hooks";
import { client, isOnline } from "../session/connection.js";
import { navigate } from "../router.js";
import { html } from "../ui/html.js";
import { Problem, usePages, useQuery } from "../ui/requests.js";
import { count, gameName, limits } from "../ui/words.js";

const PAGE = 10;
const REFRESH_MS = 5000;

/** A number that rises every few seconds, while someone may be looking. */
export function useRefreshes() {
  const [refreshes, setRefreshes] = useState(0);
  useEffect(() => {
    const refresh = () => isOnline.value && !document.hidden && setRefreshes((it) => it + 1);
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  return refreshes;
}

/** @param {import("/client/types.js").LobbyTable} props */
function Row({ table, terms, free_boxes, players, watchers }) {
  const free = count(free_boxes.length, "free box", "free boxes");
  return html`
    <li>
      <span class="seats" role="img" aria-label=${free} title=${free}>
        ${[0, 1, 2, 3, 4].map((box) => html`<i class=${free_boxes.includes(box) ? "" : "taken"} />`)}
      </span>
      <p>
        <b>${gameName(terms.rules.name)}</b>
        <span class="muted">
          ${`${limits(terms)} · `}
          ${players.length ? players.map((name, i) => html`${i > 0 && ", "}<bdi>${name}</bdi>`) : "Nobody seated"}
          ${watchers > 0 && ` · ${count(watchers, "watcher")}`}
        </span>
      </p>
      <button
        class="button"
        disabled=${!isOnline.value}
        onClick=${() => navigate(`/table/${table}`)}
      >
        ${free_boxes.length ? "Join" : "Watch"}
      </button>
    </li>
  `;
}

/** @param {{refreshes: number}} props */
export function SharedTables({ refreshes }) {
  const { cursor, buttons } = usePages();
  const { answer, problem } = useQuery(() => client.lobby(cursor, PAGE), [cursor, refreshes]);
  return html`
    <section class="shared-tables column" aria-labelledby="shared-tables">
      <h2 id="shared-tables" class="eyebrow">Shared tables</h2>
      <${Problem} text=${problem} />
      ${answer?.tables.length === 0 && html`<p class="empty">No table is open. Quick seat opens one for you.</p>`}
      <ul>
        ${answer?.tables.map((table) => html`<${Row} key=${table.table} ...${table} />`)}
      </ul>
      ${(cursor || answer?.cursor) && buttons(answer?.cursor ?? null, "Previous", "Next")}
    </section>
  `;
}
