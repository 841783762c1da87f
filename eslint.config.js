import js from "@eslint/js";
import globals from "globals";

const strict = { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-eval": "error" };

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  { rules: strict, languageOptions: { globals: globals.node } },
  {
    // These scripts share one scope, whose names the type checker follows.
    files: ["Simbody/visualizer/page/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(property => ({
          property,
          message: "Users' text must stay text. Set textContent.",
        })),
      ],
    },
  },
  {
    files: ["tests/browser/*.js"],
    languageOptions: { globals: { ...globals.browser, replay: "readonly" } },
  },
];
