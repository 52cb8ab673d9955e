import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    languageOptions: {
      globals: { document: "readonly", window: "readonly", location: "readonly", HTMLElement: "readonly" },
    },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 120],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "A sample's text must never be parsed as markup.",
        })),
      ],
    },
  },
];
