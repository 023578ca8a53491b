import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["fixtures/", "target/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["src/core/clients/**/*.ts"] })),
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: [".ci/**", "evals/**", "tests/**"], languageOptions: { globals: globals.node } },
  // Parts of a browser test run in the page.
  { files: ["tests/node/*.test.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["src/commands/reports/pages/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Text from a repository must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property })),
      ],
    },
  },
];
