// The dialogs that are fetched when first opened, to keep the first load small. The server
// preloads whatever main.js imports by a plain `import`, so import these from here.

import { lazyDialog } from "../ui/dialog.js";

export const AccountDialog = lazyDialog(
  async () => (await import("./account/account.js")).AccountDialog,
);
export const AutoPlayDialog = lazyDialog(
  async () => (await import("./autoplay/autoplay.js")).AutoPlayDialog,
);
export const InviteDialog = lazyDialog(async () => (await import("./invite.js")).InviteDialog);
export const LogsDialog = lazyDialog(async () => (await import("./logs/logs.js")).LogsDialog);
export const OptionsDialog = lazyDialog(async () => (await import("./options.js")).OptionsDialog);
export const RulesDialog = lazyDialog(async () => (await import("./rules/rules.js")).RulesDialog);
export const StatsDialog = lazyDialog(async () => (await import("./stats.js")).StatsDialog);
export const TrainerDialog = lazyDialog(async () => (await import("./trainer.js")).TrainerDialog);
export const VersionDialog = lazyDialog(async () => (await import("./version.js")).VersionDialog);
