// The operator's settings for the page, which the server writes into it.

/**
 * @typedef {object} Site
 * @property {string} title
 * @property {string} logo Its URL.
 * @property {string[]} frameAncestors Origins, or "self".
 * @property {string | null} inviteUrl With `{table}` in it.
 * @property {boolean} hasGuests
 * @property {boolean} takesJwt
 */

/** @type {Site} */
export const site = JSON.parse(document.documentElement.dataset.site ?? "");

export const isFramed = window.parent !== window;
