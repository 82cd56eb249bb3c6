// A rule set, in words. Each function gives headings and their text; a false text is left out.

import { sideBetsOf } from "../ui/side-bets.js";
import { blackjackOdds, count, credits, listed } from "../ui/words.js";

/** @import {House, Rules} from "/client/types.js" */
/** @import {ShownTerms} from "../table/background.js" */

/** How a shared table plays for someone who has left, or whose time has run out. */
export const PLAYED_FOR_YOU =
  "the dealer plays for you: declines any offer, hits 11 or less, and otherwise stands";

export const TOURNAMENT_RULES =
  "Bets are sealed until the deal, and the dealer bets 10 for whoever doesn't. Under 10 chips is out, and most chips wins.";

/** @param {Rules} rules */
function doubling({ double_on, double_after_split, max_split_hands }) {
  const hands = {
    any: "any two cards",
    "9-11": "two cards that make a hard 9, 10 or 11",
    "10-11": "two cards that make a hard 10 or 11",
  }[double_on];
  if (max_split_hands === 1) return hands;
  return `${hands}, ${double_after_split ? "also after a split, but never on a split ace" : "but not after a split"}`;
}

/** @param {Rules} rules */
function splitAces({ resplit_aces, hit_split_aces, max_split_hands }) {
  const play = hit_split_aces ? "may hit, but not double" : "gets one card and stands";
  const again = resplit_aces && max_split_hands > 2 ? "may" : "can't";
  return `A split ace ${play}. If it draws another ace, it ${again} split again`;
}

/** @param {Rules} rules */
const sideBetNames = (rules) => listed(sideBetsOf(rules).map(({ name }) => name));

/** For the lobby. @param {Rules} rules */
export const summary = (rules) => [
  `${count(rules.decks, "deck")}, dealer ${rules.dealer_hits_soft_17 ? "hits" : "stands on"} soft 17`,
  rules.boxes_per_player > 1
    ? `Play up to ${rules.boxes_per_player} boxes at once`
    : "One box a player",
  [
    rules.max_split_hands > 1 ? `Split to ${rules.max_split_hands} hands` : "No splits",
    rules.resplit_aces && rules.max_split_hands > 2 && "resplit aces",
    rules.hit_split_aces && rules.max_split_hands > 1 && "hit split aces",
    rules.surrender && "surrender",
    !rules.hole_card && "no hole card",
    rules.even_money && "even money",
  ]
    .filter(Boolean)
    .join(", "),
  ...(sideBetNames(rules) ? [`Side bets: ${sideBetNames(rules)}`] : []),
];

/** @param {ShownTerms} terms */
export const howToPlay = ({ rules, min_stake, max_stake }) => ({
  "The aim": "Finish nearer to 21 than the dealer does, without going over.",
  "The shoe": `${count(rules.decks, "deck")} of 52 cards, shuffled afresh for every round.`,
  Betting: `Pick a chip, choose ${rules.boxes_per_player > 1 ? `up to ${rules.boxes_per_player} boxes` : "your box"} and press Deal. ${min_stake && max_stake ? `A box takes ${credits(min_stake)} to ${credits(max_stake)}. ` : ""}To take the top chip off a pile, right-click or Shift-click it, or switch on Remove chips. Rebet deals your last bet again, and Double Stakes deals twice that.`,
  "Side bets":
    sideBetNames(rules) &&
    `A box with a stake may also bet on ${sideBetNames(rules)}, up to that stake. Rebet and Double Stakes repeat side bets too.`,
  "The deal": rules.hole_card
    ? "Each box gets two cards face up, and the dealer one up and one down. Under an ace or a ten-value card the dealer checks for blackjack, which ends the round at once."
    : "Each box gets two cards face up, and the dealer only one, so there is no check for blackjack. The dealer's second card comes after the hands are played. If it makes a blackjack, that pushes yours and takes every other stake whole, doubles and splits too.",
  Hit: `Take a card, as often as you like${rules.hit_split_aces || rules.max_split_hands === 1 ? "" : ", except on a split ace"}. Any 21 stands by itself.`,
  Stand: "Keep your cards and end the hand.",
  Double: `On ${doubling(rules)}: match your stake, take one card and stand.`,
  Split:
    rules.max_split_hands > 1
      ? `Match your stake to play two cards of equal value as two hands, up to ${rules.max_split_hands} hands a box. ${splitAces(rules)}. A 21 after a split is not a blackjack.`
      : "Not offered at this table.",
  Surrender: rules.surrender
    ? "As your first decision on a hand that wasn't split, once the dealer has checked: give up the hand and get half your stake back."
    : "Not offered at this table.",
  Insurance: `When the dealer shows an ace, any hand but a blackjack may wager half its stake that the dealer ${rules.hole_card ? "has blackjack" : "will make blackjack. It is settled by the dealer's second card, even if your hand has bust"}.`,
  "Even money":
    rules.even_money &&
    "When the dealer shows an ace, your blackjack may take 1 to 1 at once and avoid the risk of a push.",
  "The dealer": `Draws to 16, and ${rules.dealer_hits_soft_17 ? "draws to a soft 17 too" : "stands on every 17"}.`,
  "Grey buttons": "A move is offered only if the rules allow it and your balance covers it.",
});

/** What each result wins, over its stake, and for what odds. @param {Rules} rules */
export function payTable(rules) {
  const [wins, per] = rules.blackjack_pays.split(":").map(Number);
  return [
    { result: "Blackjack", pays: blackjackOdds(rules), gain: wins / per },
    { result: "Any other win", pays: "1 to 1", gain: 1 },
    { result: "Insurance", pays: "2 to 1", gain: 2 },
    ...(rules.even_money ? [{ result: "Even money", pays: "1 to 1", gain: 1 }] : []),
    { result: "Push", pays: "Stake back", gain: 0 },
    ...(rules.surrender ? [{ result: "Surrender", pays: "Half back", gain: -0.5 }] : []),
  ];
}

/** @param {Rules} rules @param {House} house */
export const glossary = (rules, { autoplay }) => ({
  Value:
    "Number cards count as marked, and picture cards count 10. An ace counts 11, or 1 where 11 would bust the hand.",
  Denomination: "A card's rank: 2 to 10, jack, queen, king or ace.",
  Blackjack:
    "An ace and a ten-value card as the first two cards. Only another blackjack ties with it.",
  "A total of 21": "Any other 21. It loses to a blackjack.",
  "Soft total": "One with an ace counted as 11. The table shows both readings, such as 7 / 17.",
  "Hard total": "One with no ace counted as 11.",
  Bust: "Over 21. The stake is lost, whatever the dealer draws.",
  Push: "A tie with the dealer. The stake comes back.",
  "Hole card": `The dealer's face-down card.${rules.hole_card ? "" : " This game has none."}`,
  "Strategy table":
    autoplay &&
    "The move for each hand against each dealer's card, which AutoPlay follows. It starts as basic strategy, and you can edit it.",
});

/** @param {House} house */
export const fairPlay = ({ contact, log_days }) => ({
  "Play credits": "Credits are free, and can't be bought, cashed or exchanged.",
  Disconnection: `A private table waits for you, however long, and you complete the round when you return. A round that needs nothing more from you is settled and logged. At a shared table the clock runs on. If it runs out, ${PLAYED_FOR_YOU}.`,
  Malfunction:
    "If the game fails during a round, that round is void: its wagers are refunded and its payouts are taken back. A lost connection or a server restart is no malfunction, and the round resumes.",
  "The shuffle":
    "The house commits to a secret seed before you bet, your browser adds its own, and the secret is shown afterwards. Verify, in Game logs, recomputes the cards.",
  Complaints: `${contact ? `Contact ${contact}` : "Contact whoever runs this server"} with your player id and the round's reference, which are both in Game logs. Logs are kept for ${count(log_days, "day")}.`,
});
