// .ci/lint_pages.sh runs ESLint from the repository's root, so the patterns are relative to that.
import js from "@eslint/js";
import globals from "globals";

const forbidMarkup = property => ({property, message: "Names must stay text: create elements and text nodes."});

export default [
  js.configs.recommended,
  {
    languageOptions: {globals: globals.browser},
    rules: {
      "eqeqeq": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map(forbidMarkup),
      ],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {files: ["tests/**"], languageOptions: {globals: globals.node}},
];
