// A user's program, which test_packages.py compiles against the packed library and runs in Node.

import { AutoPlay, Client, Refusal } from "upcard-client";
import type { State, Status } from "upcard-client";
import { score } from "upcard-client/cards.js";

export async function play(url: string) {
  const client = new Client(url, { name: "Node" });
  const statuses: Status[] = [];
  client.onStatus((status) => statuses.push(status));
  await client.connect();
  await client.open("american");
  await client.buyIn(100_00);
  const state: State = await client.bet([{ box: 0, amount: 10_00 }]);
  const { total } = score(state.view.hands[0].cards);
  client.drop();
  if (state.you.prompt) await client.answer(state.you.prompt, "stand");
  const refusal = await client.buyIn(10 ** 9).catch((error: unknown) => error);
  const { account } = await client.leave();
  client.close();
  return { total, statuses, account, code: refusal instanceof Refusal && refusal.code };
}

/** Each of these fails to compile, unless the types have decayed to `any`. */
export async function mistakes(client: Client, state: State, auto: AutoPlay) {
  // @ts-expect-error
  await client.buyIn("ten");
  // @ts-expect-error
  await client.answer(state.you.prompt!, "fold");
  // @ts-expect-error
  (await client.connect()).acount;
  // @ts-expect-error
  (await client.until((it) => it.you.balanse)).view;
  // @ts-expect-error
  client.table.length;
  // @ts-expect-error
  client.enqueue({ type: "leave", seq: 1 });
  // @ts-expect-error
  (await auto.run()) === "bored";
}
