import { t } from "../../language/phrases.js";
import { client, me } from "../../session/connection.js";
import { Copyable } from "../../ui/copy.js";
import { Dialog, Ok, openDialog } from "../../ui/dialog.js";
import { download } from "../../ui/files.js";
import { html } from "../../ui/html.js";
import { Problem, useAction, usePages, useQuery } from "../../ui/requests.js";
import { LogEntry, referenceOf } from "./log-entry.js";

const PAGE = 10;

/** @param {{trail?: string[], at?: string}} props The page and the round to come back to, after a replay. */
export function LogsDialog({ trail, at }) {
  const pages = usePages(trail);
  const { answer: logs, problem } = useQuery(() => client.logs(pages.cursor, PAGE), [pages.cursor]);
  const action = useAction();
  /** @param {"csv" | "jsonl"} format @param {string} name */
  const exporter = (format, name) => html`
    <button
      class="button"
      disabled=${action.isBusy || !logs?.rounds.length}
      onClick=${() => action.run(async () => download(`upcard-logs.${format}`, await client.export(format)))}
    >
      ${t("Export {format}", { format: name })}
    </button>
  `;
  const footer = html`
    <${Problem} text=${problem || action.problem} />
    ${pages.buttons(logs?.cursor ?? null, t("Newer"), t("Older"))} ${exporter("csv", "CSV")}
    ${exporter("jsonl", "JSONL")}<${Ok} />
  `;
  return html`
    <${Dialog} title=${t("Game logs")} shape="wide" page=${logs} footer=${footer}>
      ${logs && html`<${Copyable} label=${t("Player id")} text=${me.value} />`}
      ${logs?.rounds.length === 0 && html`<p class="empty">${t("Rounds that you finish will be listed here.")}</p>`}
      ${logs?.rounds.map(
        (round, i) =>
          html`<${LogEntry}
            key=${referenceOf(round)}
            round=${round}
            events=${logs.replays[i]}
            isReturnedTo=${at === referenceOf(round)}
            back=${() => openDialog(LogsDialog, { trail: pages.trail, at: referenceOf(round) })}
          />`,
      )}
    <//>
  `;
}
