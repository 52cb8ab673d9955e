import js from "@eslint/js";

const BROWSER = [
  "HTMLAnchorElement", "HTMLInputElement", "URL", "getComputedStyle",
  "AbortController", "Blob", "Event", "FormData", "HTMLElement", "Option", "URLSearchParams", "XMLHttpRequest",
  "document", "location", "setTimeout", "window",
];

export default [
  js.configs.recommended,
  {
    languageOptions: {
      globals: Object.fromEntries(BROWSER.map((name) => [name, "readonly"])),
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
  {
    files: ["introspection/packages/*.js", "capture/internet/stand-ins/*.js"],
    languageOptions: { sourceType: "commonjs", globals: { process: "readonly" } },
  },
];
