// The dialogs of shared tables, which are fetched when first opened, as in dialogs/lazy.js.

import { lazyDialog } from "../ui/dialog.js";

export const NameDialog = lazyDialog(
  async () => (await import("../dialogs/account/name.js")).NameDialog,
);
export const PlayersDialog = lazyDialog(
  async () => (await import("../dialogs/players.js")).PlayersDialog,
);
export const StandingsDialog = lazyDialog(
  async () => (await import("../tournament/standings-dialog.js")).StandingsDialog,
);
export const TournamentDialog = lazyDialog(
  async () => (await import("../tournament/form.js")).TournamentDialog,
);
