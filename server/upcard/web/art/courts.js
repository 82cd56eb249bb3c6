// The upper half of each court figure, 120 wide and 112 high. A card turns it to make the lower.

import { html } from "../ui/html.js";

const Face = () => html`
  <path class="skin" d="M53 56h14v16l-7 6-7-6z" />
  <path class="skin" d="M46 28h28v17c0 11-7 18-14 18s-14-7-14-18z" />
  <path class="line" d="M49 37q4-3 8 0M63 37q4-3 8 0M60 40l-2 9h4" />
  <path class="white fine" d="M49 42q4-4 8 0-4 2.5-8 0zM63 42q4-4 8 0-4 2.5-8 0z" />
  <path class="dots" stroke-width="3" d="M54 41.4h0M68 41.4h0" />
`;

const Robe = () => html`
  <path class="robe" d="M2 112V96c2-17 20-24 42-29h32c22 5 40 12 42 29v16z" />
  <path class="trim" d="M2 112V96c1-9 7-15 16-20l10 36zM118 112V96c-1-9-7-15-16-20l-10 36z" />
  <path class="braid" d="M9 88l7 24M111 88l-7 24" />
  <path class="gold" d="M18 76l6-3 11 39h-7zM102 76l-6-3-11 39h7z" />
`;

const King = () => html`
  <${Robe} />
  <path class="gold" d="M47 78h26v34H47z" />
  <path class="trim fine" d="M60 88l8 8-8 8-8-8zM60 104l8 8H52z" />
  <path class="white" d="M26 72l18-7h32l18 7c-4 12-18 17-34 17S30 84 26 72z" />
  <path class="line" stroke-width="2.4" d="M36 73v3M44 78v3M76 78v3M84 73v3" />
  <path class="white" d="M43 26c-5 10-2 20-7 28-3 8 6 13 12 8h24c6 5 15 0 12-8-5-8-2-18-7-28z" />
  <path class="line fine" d="M43 36c0 12-1 14-3 19q0 5 5 3M77 36c0 12 1 14 3 19q0 5-5 3" />
  <${Face} />
  <path class="white" d="M46 47c3 7 7 8 14 8s11-1 14-8c3 16-3 28-14 35-11-7-17-19-14-35z" />
  <path class="line fine" d="M52 62q0 7 4 12M60 63v14M68 62q0 7-4 12" />
  <path class="ruby fine" d="M56 56h8q-4 5-8 0z" />
  <path class="white" d="M60 51q-6-2-12 6 8 2 12-3 4 5 12 3-6-8-12-6z" />
  <path class="robe" d="M43 22c0-17 34-17 34 0z" />
  <path class="gold" d="M43 27L37 8l13 10L60 4l10 14L83 8l-6 19z" />
  <path class="trim" d="M42 25q18-4 36 0v7q-18-4-36 0z" />
  <path class="braid" d="M46 28q14-2.5 29 0" />
  <path class="ruby fine" d="M60 12l3 4-3 4-3-4z" />
  <path class="steel" d="M101 74V16l4-10 4 10v58z" />
  <path class="line fine" d="M105 18v54" />
  <path class="gold" d="M94 73h22v5h-8v22h-6V78h-8z" />
  <rect class="skin" x="98" y="81" width="14" height="13" rx="5" />
  <path class="line fine" d="M104 85h8M104 89h8" />
`;

const Queen = () => html`
  <path class="trim" d="M43 22C32 34 34 54 26 74h68c-8-20-6-40-17-52z" />
  <${Robe} />
  <path class="hair" d="M45 24c-9 12-1 22-7 34-3 9 2 15 8 16h28c6-1 11-7 8-16-6-12 2-22-7-34z" />
  <path class="line fine" d="M43 44c1 10-4 16 0 24M77 44c-1 10 4 16 0 24" />
  <path class="gold" d="M44 82h32l-6 30H50z" />
  <path class="line" d="M50 92l18 7-16 7 14 6M70 92l-18 7 16 7-14 6" />
  <path class="white" d="M35 70l12-3h26l12 3c-2 13-13 21-25 21S37 83 35 70z" />
  <path class="skin" d="M44 69l9-3h14l9 3c-2 10-8 15-16 15s-14-5-16-15z" />
  <${Face} />
  <path class="dots" stroke-width="2.4" stroke-dasharray="0 3.6" d="M51 69q9 11 18 0" />
  <path
    class="ruby fine"
    d="M60 74l3 4-3 4-3-4zM55.5 54.5q2.5-2.5 4.5-1 2-1.5 4.5 1-4.5 4.5-9 0z"
  />
  <path class="blush" d="M51 49h0M69 49h0" />
  <path class="hair" d="M60 27c-3 6-9 7-15 14V25h30v16c-6-7-12-8-15-14z" />
  <path class="gold" d="M44 27l-4-15q7 7 11-3 5 8 9-4 4 12 9 4 4 10 11 3l-4 15q-16-5-32 0z" />
  <path class="line fine" d="M43 22q17-5 34 0" />
  <path class="ruby fine" d="M60 11l2.5 3.5L60 18l-2.5-3.5z" />
  <path class="line" stroke-width="2" d="M104 48q-3 20 0 48" />
  <path class="leaf" d="M103 68q2-10 12-11-1 10-12 11zM102 62q-9-1-10-9 9 0 10 9z" />
  ${[0, 72, 144, 216, 288].map(
    (turn) =>
      html`<circle class="ruby" cx="104" cy="33" r="5" transform=${`rotate(${turn} 104 39)`} />`,
  )}
  <circle class="gold" cx="104" cy="39" r="4" />
  <rect class="skin" x="97" y="81" width="13" height="12" rx="5" />
  <path class="line fine" d="M103 85h7M103 89h7" />
`;

const Jack = () => html`
  <${Robe} />
  <path class="white" d="M50 72h20v40H50z" />
  <path class="line" d="M50 88h20M50 96h20M50 104h20" />
  <path class="gold" d="M30 71l10-3 46 44H71z" />
  <path class="dots" stroke-width="3" stroke-dasharray="0 8" d="M40 74l37 36" />
  <path class="hair" d="M44 26c-4 10-1 18-5 26-4 9 4 14 10 10h22c6 4 14-1 10-10-4-8-1-16-5-26z" />
  <path class="line fine" d="M44 42c0 8-5 14 1 16M76 42c0 8 5 14-1 16" />
  <${Face} />
  <path class="white" d="M51 64l9 8-9 10-11-14zM69 64l-9 8 9 10 11-14z" />
  <path class="ruby fine" d="M55.5 54h9q-4.5 4-9 0z" />
  <path class="white" d="M68 20C70 6 82 1 96 4c-3 3-5 3-6 7-4 0-4 3-7 5-5 0-7 4-15 4z" />
  <path class="robe" d="M44 28C30 22 38 10 58 10c18 0 30 9 18 18z" />
  <path class="line fine" d="M48 24q-3-7 2-12M60 23V11M70 24q3-6-1-11" />
  <path class="trim" d="M43 25q17-4 34 0v7q-17-4-34 0z" />
  <circle class="gold" cx="71" cy="26" r="4" />
  <path class="gold" d="M103 24h4v88h-4z" />
  <path class="steel" d="M105 6l4 14-4 6-4-6zM103 32q-5 0-9-6-6 12 0 24 4-6 9-6zM107 33l9 5-9 5z" />
  <rect class="skin" x="98" y="81" width="14" height="13" rx="5" />
  <path class="line fine" d="M104 85h8M104 89h8" />
`;

export const CourtFigures = () => html`
  <g id="court-K" class="court"><${King} /></g>
  <g id="court-Q" class="court"><${Queen} /></g>
  <g id="court-J" class="court"><${Jack} /></g>
`;
