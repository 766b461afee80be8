/**
 * The parts of lib/, from the bottom up. Each may import only those before it, and nothing may import a part that is
 * not listed. A pure part runs in the browser too, so it imports neither Node, nor Kubernetes' client, nor a part that
 * is not pure.
 */
const LAYERS = [
  { path: "common", isPure: true },
  { path: "model", isPure: true },
  { path: "cluster" },
  { path: "store" },

  { path: "record/history" },
  { path: "record/audit" },
  { path: "record/jobs" },
  { path: "record/problems" },
  { path: "record/record-parts" },

  { path: "maintenance/actions", isPure: true },
  { path: "maintenance/scheduling", isPure: true },
  { path: "maintenance/planning", isPure: true },
  { path: "maintenance/permissions" },
  { path: "maintenance/operations" },
  { path: "maintenance/engine" },
  { path: "maintenance/requests" },
  { path: "maintenance/rules" },
  { path: "maintenance/rolls" },
  { path: "maintenance/computes" },
  { path: "maintenance/problems" },
  { path: "maintenance/maintenance" },

  { path: "server/settings" },
  { path: "server/sign-in" },
  { path: "server/evidence" },
  { path: "server/set-up" },
  { path: "server/live" },
  { path: "server/monitoring" },
  { path: "server/peers" },
  { path: "server/api" },
  { path: "server/http" },
  { path: "server/start-up" },

  { path: "client" },
  { path: "demo" },
];

const PURE_LAYERS = LAYERS.filter(({ isPure }) => isPure);

/** Patterns that forbid all of lib/ but these parts. A part is a folder or a single file. */
const onlyFrom = (/** @type {{ path: string }[]} */ allowed) => [
  "@/lib/**",
  ...allowed.flatMap(({ path }) => [`!@/lib/${path}`, `!@/lib/${path}/**`]),
];

/** @param {string} path @param {{ group: string[], message: string, allowTypeImports?: boolean }} pattern */
const restrict = (path, pattern) => ({
  files: [`${path}/**`, `${path}.ts`],
  rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
});

const boundaries = LAYERS.map(({ path, isPure }, at) =>
  restrict(`lib/${path}`, {
    group: [
      ...onlyFrom(LAYERS.slice(0, at + 1).filter((below) => !isPure || below.isPure)),

      "@/{app,components}/**",
      "react*",
      // A relative path could climb into any part unseen.
      "../**",
      ...(isPure ? ["node:*", "@kubernetes/**"] : []),
    ],
    message: "Imports point one way: see LAYERS in oxlint.config.js.",
  }),
);

const UNSAFE = ["argument", "assignment", "call", "member-access", "return"];
const unsafeRules = (/** @type {string} */ level) =>
  Object.fromEntries(UNSAFE.map((use) => [`typescript/no-unsafe-${use}`, level]));

export default {
  plugins: ["typescript", "unicorn", "oxc", "import", "react", "jsx-a11y", "nextjs"],
  categories: { correctness: "error" },
  rules: {
    eqeqeq: "error",
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "react/rules-of-hooks": "error",
    // It would load the file at run time all the same, and the files of schemas must stay out of the browser and the client.
    "typescript/no-import-type-side-effects": "error",
    "typescript/no-explicit-any": "error",
    "typescript/no-non-null-assertion": "error",
    "typescript/no-misused-promises": "error",
    ...unsafeRules("error"),
    "unicorn/filename-case": "error",
  },
  overrides: [
    ...boundaries,
    restrict("app", {
      group: [...onlyFrom(PURE_LAYERS), "!@/lib/server/start-up/current"],
      message: "Pages take only types from server code.",
      allowTypeImports: true,
    }),
    restrict("components", {
      group: [
        ...onlyFrom(PURE_LAYERS),
        "!@/lib/record/audit/entry",
        "!@/lib/record/history/figures",
        "!@/lib/server/live/messages",
        "!@/lib/server/peers/fleet-summary",
        "@kubernetes/**",
        "node:*",
      ],
      message: "Components take only types from server code.",
      allowTypeImports: true,
    }),
    {
      files: ["e2e/**", "**/*.test.ts"],
      rules: {
        "no-empty-pattern": "off",
        "react/rules-of-hooks": "off",
        ...unsafeRules("off"),
        "no-restricted-imports": "off",
      },
    },
    // A history holds its people, its checks and its Warrens, and each of those is given the history.
    { files: ["e2e/simulation/**"], rules: { "import/no-cycle": ["error", { ignoreTypes: true }] } },
  ],
};
