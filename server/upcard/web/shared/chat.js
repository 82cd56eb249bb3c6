// A shared table's chat: its lines, what the player is writing, and whom they have muted.

import { computed, signal } from "@preact/signals";
import { sentences, t } from "../language/phrases.js";
import { client, me } from "../session/connection.js";
import { remembered } from "../session/storage.js";
import { play } from "../sound/effects.js";
import { InputError, explain, reasonFor } from "../ui/errors.js";
import { notify } from "../ui/notices.js";

/** @import {ChatLine} from "/client/types.js" */

export const LONGEST_LINE = 200;
const KEPT_LINES = 100;
const KEPT_MUTES = 200;
/** Control characters and text-direction marks, which pasting brings and the server refuses. */
const INVISIBLE = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu;

const mutedPlayers = remembered("muted", /** @type {string[]} */ ([]));

export class TableChat {
  draft = signal("");
  /** The player's lines that the server has yet to pass on, oldest first. */
  unconfirmed = signal(/** @type {string[]} */ ([]));
  problem = signal("");
  /** The panel starts open where there is room beside the table. */
  isOpen = signal(matchMedia("(width >= 1240px)").matches);
  /** Whether the player opened the panel, and so means to type. */
  wasOpened = false;
  hasUnread = signal(false);
  #heard = signal(/** @type {ChatLine[]} */ ([]));
  /** Those who have left the table since they last spoke. */
  gone = signal(/** @type {string[]} */ ([]));
  /** Of everyone who has spoken, by id. */
  names = signal(/** @type {Record<string, string>} */ ({}));

  lines = computed(() => this.#heard.value.filter((it) => !mutedPlayers.value.includes(it.player)));
  /** The id and name of each muted player who has spoken here. */
  muted = computed(() =>
    Object.entries(this.names.value).filter(([player]) => mutedPlayers.value.includes(player)),
  );

  /** Returns the functions that stop it listening. */
  listen() {
    return [
      client.onChat((line) => this.#hear(line)),
      client.onState(({ events }) => {
        const left = events.flatMap((it) => (it.type === "departure" ? it.player : []));
        const speakers = left.filter((player) => player in this.names.value);
        if (speakers.length) this.gone.value = [...this.gone.value, ...speakers];
      }),
      // A line that was refused for a mute can be sent once that is lifted.
      client.onNews(({ about }) => about === "account" && (this.problem.value = "")),
      client.onError(
        (error) =>
          error.request === "chat" && this.#takeBack(1, sentences(t("Not sent."), explain(error))),
      ),
      client.onStatus(() =>
        this.#takeBack(Infinity, t("The connection dropped, so this may not have been sent.")),
      ),
    ];
  }

  toggle() {
    this.isOpen.value = this.wasOpened = !this.isOpen.value;
    this.hasUnread.value = false;
  }

  send() {
    const text = this.draft.value.replace(/\s+/g, " ").replace(INVISIBLE, "").trim();
    if (!text) return;
    try {
      // Lines that were put back can together pass the field's own limit.
      if (text.length > LONGEST_LINE) throw new InputError(t("That is too long for one message."));
      client.chat(text);
      this.unconfirmed.value = [...this.unconfirmed.value, text];
      this.draft.value = this.problem.value = "";
    } catch (error) {
      this.problem.value = sentences(t("Not sent."), reasonFor(error));
    }
  }

  /** @param {string} player */
  mute(player) {
    mutedPlayers.value = [player, ...mutedPlayers.value].slice(0, KEPT_MUTES);
  }

  /** @param {string} player */
  unmute(player) {
    mutedPlayers.value = mutedPlayers.value.filter((it) => it !== player);
  }

  /** @param {ChatLine} line */
  #hear(line) {
    this.names.value = { ...this.names.value, [line.player]: line.name };
    this.gone.value = this.gone.value.filter((player) => player !== line.player);
    if (mutedPlayers.value.includes(line.player)) return;
    this.#heard.value = [...this.#heard.value.slice(1 - KEPT_LINES), line];
    this.hasUnread.value = !this.isOpen.value;
    if (line.player !== me.value) play("chat");
    else this.unconfirmed.value = this.unconfirmed.value.filter((text) => text !== line.text);
  }

  /** Puts the newest unconfirmed lines back in the draft. @param {number} most @param {string} why */
  #takeBack(most, why) {
    const failed = this.unconfirmed.value.slice(-most);
    if (!failed.length) return;
    this.unconfirmed.value = this.unconfirmed.value.slice(0, -failed.length);
    this.draft.value = [...failed, this.draft.value].join(" ").trimEnd();
    this.problem.value = why;
    if (!this.isOpen.value) notify(why);
  }
}
