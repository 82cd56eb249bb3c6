import js from "@eslint/js";
import globals from "globals";
import phrases from "./scripts/lint/phrases.js";

const FORMATS = "Numbers and times follow the language. Use language/formats.js.";

export default [
  { ignores: [".venv/", ".tools/", "dist/", "**/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["**/*.mjs", "scripts/**"], languageOptions: { globals: globals.node } },
  {
    files: ["server/upcard/web/**"],
    plugins: { phrases },
    rules: { "phrases/in-catalogue": "error" },
  },
  {
    files: ["server/upcard/web/**"],
    ignores: ["server/upcard/web/language/**"],
    rules: {
      "no-restricted-globals": ["error", { name: "Intl", message: FORMATS }],
      "no-restricted-properties": [
        "error",
        ...["toFixed", "toLocaleString", "toLocaleDateString", "toLocaleTimeString"].map(
          (property) => ({ property, message: FORMATS }),
        ),
        { property: "scrollIntoView", message: "It scrolls a frame's parent. Use `reveal`." },
        { property: "message", message: "It is English. Word a refusal in ui/errors.js." },
      ],
    },
  },
];
