// A rule set, in words. Each function gives headings and their text; a false text is left out.

import { credits, listed, percent, series } from "../../language/formats.js";
import { sentences, t, tn } from "../../language/phrases.js";
import { sideBetsOf } from "../../ui/side-bets.js";
import { blackjackOdds, odds, outcomeName } from "../../ui/words.js";

/** @import {House, Rules} from "/client/types.js" */
/** @import {ShownTerms} from "../../table/background.js" */

export const TOURNAMENT_RULES = t(
  "Bets are sealed until the deal, and the dealer bets 10 for whoever doesn't. Under 10 chips is out, and most chips wins.",
);

/** @param {Rules} rules */
function doubling({ double_on, double_after_split, max_split_hands }) {
  const hands = {
    any: t("On any two cards: match your stake, take one card and stand."),
    "9-11": t(
      "On two cards that make a hard 9, 10 or 11: match your stake, take one card and stand.",
    ),
    "10-11": t(
      "On two cards that make a hard 10 or 11: match your stake, take one card and stand.",
    ),
  }[double_on];
  const afterSplit = double_after_split
    ? t("You may double after a split, but never on a split ace.")
    : t("You can't double after a split.");
  return sentences(hands, max_split_hands > 1 && afterSplit);
}

/** @param {Rules} rules */
const splitting = ({ resplit_aces, hit_split_aces, max_split_hands }) =>
  sentences(
    t("Match your stake to play two cards of equal value as two hands, up to {most} hands a box.", {
      most: max_split_hands,
    }),
    hit_split_aces
      ? t("A split ace may hit, but not double.")
      : t("A split ace gets one card and stands."),
    resplit_aces && max_split_hands > 2
      ? t("If it draws another ace, it may split again.")
      : t("If it draws another ace, it can't split again."),
    t("A 21 after a split is not a blackjack."),
  );

/** @param {Rules} rules */
const sideBetNames = (rules) => listed(sideBetsOf(rules).map(({ name }) => name));

/** @param {Rules} rules */
function shoe({ decks, penetration }) {
  if (!penetration) {
    return tn(
      decks,
      "{count} deck of 52 cards, shuffled afresh for every round.",
      "{count} decks of 52 cards, shuffled afresh for every round.",
    );
  }
  return sentences(
    tn(decks, "{count} deck of 52 cards.", "{count} decks of 52 cards."),
    t(
      "Dealt cards stay out, and every one is shown, so they can be counted. The cut card comes out when {share} of the shoe has gone, and the shoe is shuffled after that round. Only new rules, a void round or a restored table shuffle it sooner, and you are told.",
      { share: percent(penetration) },
    ),
  );
}

/** For the lobby. @param {Rules} rules */
export const summary = (rules) => [
  series([
    tn(rules.decks, "{count} deck", "{count} decks"),
    rules.dealer_hits_soft_17 ? t("dealer hits soft 17") : t("dealer stands on soft 17"),
  ]),
  rules.boxes_per_player > 1
    ? t("Play up to {most} boxes at once", { most: rules.boxes_per_player })
    : t("One box a player"),
  series(
    [
      rules.max_split_hands > 1
        ? t("Split to {most} hands", { most: rules.max_split_hands })
        : t("No splits"),
      rules.resplit_aces && rules.max_split_hands > 2 && t("resplit aces"),
      rules.hit_split_aces && rules.max_split_hands > 1 && t("hit split aces"),
      rules.surrender && t("surrender"),
      !rules.hole_card && t("no hole card"),
      rules.even_money && t("even money"),
    ].filter((it) => it !== false),
  ),
  ...(rules.penetration
    ? [t("Shuffled only after {share} of the shoe", { share: percent(rules.penetration) })]
    : []),
  ...(sideBetNames(rules) ? [t("Side bets: {bets}", { bets: sideBetNames(rules) })] : []),
];

/** @param {ShownTerms} terms */
export const howToPlay = ({ rules, min_stake, max_stake }) => ({
  [t("The aim")]: t("Finish nearer to 21 than the dealer does, without going over."),
  [t("The shoe")]: shoe(rules),
  [t("Betting")]: sentences(
    rules.boxes_per_player > 1
      ? t("Pick a chip, choose up to {most} boxes and press Deal.", {
          most: rules.boxes_per_player,
        })
      : t("Pick a chip, choose your box and press Deal."),
    min_stake &&
      max_stake &&
      t("A box takes {least} to {most}.", { least: credits(min_stake), most: credits(max_stake) }),
    t(
      "To take the top chip off a pile, right-click or Shift-click it, or switch on Remove chips. Rebet deals your last bet again, and Double Stakes deals twice that.",
    ),
  ),
  [t("Side bets")]:
    sideBetNames(rules) &&
    t(
      "A box with a stake may also bet on {bets}, up to that stake. Rebet and Double Stakes repeat side bets too.",
      { bets: sideBetNames(rules) },
    ),
  [t("The deal")]: rules.hole_card
    ? t(
        "Each box gets two cards face up, and the dealer one up and one down. Under an ace or a ten-value card the dealer checks for blackjack, which ends the round at once.",
      )
    : t(
        "Each box gets two cards face up, and the dealer only one, so there is no check for blackjack. The dealer's second card comes after the hands are played. If it makes a blackjack, that pushes yours and takes every other stake whole, doubles and splits too.",
      ),
  [t("Hit")]:
    rules.hit_split_aces || rules.max_split_hands === 1
      ? t("Take a card, as often as you like. Any 21 stands by itself.")
      : t("Take a card, as often as you like, except on a split ace. Any 21 stands by itself."),
  [t("Stand")]: t("Keep your cards and end the hand."),
  [t("Double")]: doubling(rules),
  [t("Split")]: rules.max_split_hands > 1 ? splitting(rules) : t("Not offered at this table."),
  [t("Surrender")]: rules.surrender
    ? t(
        "As your first decision on a hand that wasn't split, once the dealer has checked: give up the hand and get half your stake back.",
      )
    : t("Not offered at this table."),
  [t("Insurance")]: rules.hole_card
    ? t(
        "When the dealer shows an ace, any hand but a blackjack may wager half its stake that the dealer has blackjack.",
      )
    : t(
        "When the dealer shows an ace, any hand but a blackjack may wager half its stake that the dealer will make blackjack. It is settled by the dealer's second card, even if your hand has bust.",
      ),
  [t("Even money")]:
    rules.even_money &&
    t(
      "When the dealer shows an ace, your blackjack may take 1 to 1 at once and avoid the risk of a push.",
    ),
  [t("The dealer")]: rules.dealer_hits_soft_17
    ? t("Draws to 16, and draws to a soft 17 too.")
    : t("Draws to 16, and stands on every 17."),
  [t("Grey buttons")]: t(
    "A move is offered only if the rules allow it and your balance covers it.",
  ),
});

/** What each result wins, over its stake, and for what odds. @param {Rules} rules */
export function payTable(rules) {
  const [wins, per] = rules.blackjack_pays.split(":").map(Number);
  return [
    { result: t("Blackjack"), pays: blackjackOdds(rules), gain: wins / per },
    { result: t("Any other win"), pays: odds(1), gain: 1 },
    { result: t("Insurance"), pays: odds(2), gain: 2 },
    ...(rules.even_money ? [{ result: t("Even money"), pays: odds(1), gain: 1 }] : []),
    { result: outcomeName("push"), pays: t("Stake back"), gain: 0 },
    ...(rules.surrender ? [{ result: t("Surrender"), pays: t("Half back"), gain: -0.5 }] : []),
  ];
}

/** @param {Rules} rules @param {House} house */
export const glossary = (rules, { autoplay }) => ({
  [t("Value")]: t(
    "Number cards count as marked, and picture cards count 10. An ace counts 11, or 1 where 11 would bust the hand.",
  ),
  [t("Denomination")]: t("A card's rank: 2 to 10, jack, queen, king or ace."),
  [t("Blackjack")]: t(
    "An ace and a ten-value card as the first two cards. Only another blackjack ties with it.",
  ),
  [t("A total of 21")]: t("Any other 21. It loses to a blackjack."),
  [t("Soft total")]: t(
    "One with an ace counted as 11. The table shows both readings, such as 7 / 17.",
  ),
  [t("Hard total")]: t("One with no ace counted as 11."),
  [outcomeName("bust")]: t("Over 21. The stake is lost, whatever the dealer draws."),
  [outcomeName("push")]: t("A tie with the dealer. The stake comes back."),
  [t("Hole card")]: sentences(
    t("The dealer's face-down card."),
    !rules.hole_card && t("This game has none."),
  ),
  [t("Strategy table")]:
    autoplay &&
    t(
      "The move for each hand against each dealer's card, which AutoPlay follows. It starts as basic strategy, and you can edit it.",
    ),
});

/** @param {House} house */
export const fairPlay = ({ contact, log_days }) => ({
  [t("Play credits")]: t("Credits are free, and can't be bought, cashed or exchanged."),
  [t("Disconnection")]: t(
    "A private table waits for you, however long, and you complete the round when you return. A round that needs nothing more from you is settled and logged. At a shared table the clock runs on. If it runs out, the dealer plays for you: declines any offer, hits 11 or less, and otherwise stands.",
  ),
  [t("Malfunction")]: t(
    "If the game fails during a round, that round is void: its wagers are refunded and its payouts are taken back. A lost connection or a server restart is no malfunction, and the round resumes.",
  ),
  [t("The shuffle")]: t(
    "The house commits to a secret seed before you bet, your browser adds its own, and the secret is shown afterwards. Verify, in Game logs, recomputes the cards.",
  ),
  [t("Complaints")]: sentences(
    contact
      ? t(
          "Contact {contact} with your player id and the round's reference, which are both in Game logs.",
          { contact },
        )
      : t(
          "Contact whoever runs this server with your player id and the round's reference, which are both in Game logs.",
        ),
    tn(log_days, "Logs are kept for {count} day.", "Logs are kept for {count} days."),
  ),
});
